harness_sources += files(
  'bandwidth.c',
  'option.c',
  'pass.c',
  'pass_estimate.c',
  'stage.c',
)
