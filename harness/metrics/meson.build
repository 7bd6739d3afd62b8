harness_sources += files(
  'exact_ridge.c',
  'gram.c',
  'kernel_error.c',
  'kernel_shape.c',
  'lanczos.c',
  'logistic.c',
  'mmd.c',
  'pairs.c',
  'profile.c',
  'ridge_test_error.c',
  'risk.c',
  'smoother.c',
  'spectral.c',
  'theory.c',
  'timing.c',
  'validation.c',
)
metric_table_source = files('table.c')
