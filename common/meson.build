common_sources = files(
  'address_space.c',
  'buffer.c',
  'csv.c',
  'digest.c',
  'error.c',
  'launch.c',
  'machine.c',
  'number.c',
  'owned_files.c',
  'parallel.c',
  'params.c',
)
common_deps = [glib_dep, variants_dep, dependency('nettle'), dependency('openmp'), cc.find_library('csv')]
root_include = include_directories('..')
common_static = static_library(
  'common',
  common_sources,
  include_directories: root_include,
  implicit_include_directories: false, # or csv.h here would hide libcsv's
  dependencies: common_deps,
)
common_dep = declare_dependency(link_with: common_static, include_directories: root_include, dependencies: common_deps)
