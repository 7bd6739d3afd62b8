harness_sources += files(
  'cell.c',
  'compare.c',
  'compare_pools.c',
  'compare_values.c',
  'labels.c',
  'overall.c',
  'selection.c',
  'statistics.c',
  'study.c',
  'summary.c',
  'target.c',
)
