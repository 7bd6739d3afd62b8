harness_sources += files(
  'bandwidth.c',
  'pass.c',
  'pass_estimate.c',
  'stage.c',
)
