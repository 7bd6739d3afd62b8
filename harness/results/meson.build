harness_sources += files(
  'record.c',
  'results.c',
)
