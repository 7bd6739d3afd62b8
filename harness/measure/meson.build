harness_sources += files(
  'option.c',
  'pass.c',
  'pass_estimate.c',
  'stage.c',
)
