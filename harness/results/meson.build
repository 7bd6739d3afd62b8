harness_sources += files(
  'column.c',
  'manifest.c',
  'record.c',
  'results.c',
  'schema.c',
)
