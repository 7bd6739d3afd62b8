harness_sources += files(
  'ridge/dual.c',
  'ridge/moments.c',
  'ridge/primal.c',
  'ridge/ridge.c',
  'ridge/options.c',
  'ridge/scores.c',
  'ridge/solvers.c',
)
