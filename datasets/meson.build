datasets_sources = files(
  'array_file.c', 'cache.c', 'catalogue.c', 'catalogue_table.c', 'columns.c', 'dataset.c', 'description.c',
  'download.c', 'files.c', 'gather.c', 'generator_table.c', 'generators.c', 'large_classes.c', 'layout.c',
  'npz.c', 'load_conclude.c',
  'load_levels.c', 'load_targets.c', 'match.c', 'message.c', 'number.c', 'part_load.c', 'row_stream.c', 'row_table.c',
  'flattening.c', 'load_identifiers.c', 'load_scaling.c', 'scaling.c', 'spec.c', 'spec_rules.c', 'split.c',
  'formats/arff.c', 'formats/binary.c', 'formats/cell.c', 'formats/delimited.c', 'formats/foreign.c',
  'formats/header.c',
  'formats/hidden_header.c', 'formats/idx.c', 'formats/kinds.c', 'formats/levels.c', 'formats/libsvm.c',
  'formats/missing_values.c', 'formats/npy.c', 'formats/reader.c', 'formats/record.c', 'formats/survey.c',
  'input/archive.c', 'input/bzip2.c', 'input/gzip.c', 'input/input.c', 'input/lines.c', 'input/utf16.c',
)
datasets_deps = [
  glib_dep,
  variants_dep,
  dependency('zlib'),
  dependency('libarchive'),
  dependency('nettle'),
  cc.find_library('bz2'),
  cc.find_library('csv'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  # download.c loads the library itself.
  dependency('libcurl', version: '>=7.85', include_type: 'system').partial_dependency(compile_args: true),
]
datasets_static = static_library(
  'datasets',
  datasets_sources,
  embed.process('bundled/digits.csv.gz', 'bundled/diabetes.csv'),
  dependencies: datasets_deps,
)
datasets_dep = declare_dependency(link_with: datasets_static, include_directories: '.', dependencies: datasets_deps)
