harness_sources += files(
  'description.c',
  'metric.c',
  'option.c',
  'pass.c',
  'pass_estimate.c',
  'stage.c',
  'stopwatch.c',
)
