harness_sources += files(
  'ridge/band.c',
  'ridge/cholesky.c',
  'ridge/dual.c',
  'ridge/fit.c',
  'ridge/moments.c',
  'ridge/narrow.c',
  'ridge/scores.c',
  'ridge/system.c',
  'ridge/tuning.c',
  'ridge/wide.c',
)
