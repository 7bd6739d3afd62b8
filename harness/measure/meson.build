harness_sources += files(
  'description.c',
  'option.c',
  'pass.c',
  'pass_estimate.c',
  'stage.c',
)
