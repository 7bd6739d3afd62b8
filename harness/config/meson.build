harness_sources += files(
  'config.c',
  'dataset_section.c',
  'kernel_section.c',
  'node.c',
  'options.c',
  'report_block.c',
  'section.c',
  'value.c',
  'variant_section.c',
  'yaml_text.c',
)
