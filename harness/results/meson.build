harness_sources += files(
  'manifest.c',
  'record.c',
  'results.c',
  'schema.c',
)
