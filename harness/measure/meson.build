harness_sources += files(
  'description.c',
  'metric.c',
  'option.c',
  'pass.c',
  'pass_estimate.c',
  'spare_memory.c',
  'stage.c',
  'stopwatch.c',
)
