harness_sources += files(
  'archive.c',
  'load.c',
  'row.c',
  'save.c',
  'where.c',
)
