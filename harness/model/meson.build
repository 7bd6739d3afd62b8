harness_sources += files(
  'archive.c',
  'axes.c',
  'contents.c',
  'load.c',
  'probe.c',
  'rebuild.c',
  'row.c',
  'save.c',
  'where.c',
)
