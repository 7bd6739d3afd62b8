harness_sources += files(
  'config.c',
  'dataset_section.c',
  'emit.c',
  'kernel_section.c',
  'node.c',
  'options.c',
  'parse.c',
  'report_block.c',
  'section.c',
  'value.c',
  'variant_section.c',
)
