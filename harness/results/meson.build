harness_sources += files(
  'record.c',
  'results.c',
  'results_cells.c',
  'results_order.c',
)
