harness_sources += files(
  'learner.c',
  'linear_model.c',
  'tuner.c',
  'ridge/dual.c',
  'ridge/exact.c',
  'ridge/primal.c',
  'ridge/ridge.c',
  'ridge/solvers.c',
)
