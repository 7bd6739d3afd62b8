project(
  'rffbench',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DRFFBENCH_VERSION="@0@"'.format(meson.project_version()),
  '-fno-math-errno',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wformat-security',
  '-Wvla',
  '-Wno-missing-field-initializers',
  language: 'c',
)
if get_option('b_sanitize') != 'none'
  # Otherwise undefined behaviour is printed and the test still passes.
  add_project_arguments('-fno-sanitize-recover=all', language: 'c')
endif

# GSL's pkg-config file adds its own slow CBLAS, which would shadow OpenBLAS, so name the library alone.
numerics_deps = [
  dependency('openblas', include_type: 'system'),
  dependency('lapacke', include_type: 'system'),
  cc.find_library('gsl'),
  cc.find_library('m'),
]
glib_dep = dependency('gio-unix-2.0', version: '>=2.74', include_type: 'system')

# Builds a file into the program as `embedded_NAME` and `embedded_NAME_len`, with dots in NAME as underscores.
embed = generator(
  find_program('xxd'),
  output: '@PLAINNAME@.c',
  arguments: ['-i', '-n', 'embedded_@PLAINNAME@', '@INPUT@', '@OUTPUT@'],
)

subdir('variants')
subdir('common')
subdir('datasets')
subdir('harness')

# Plugins call the library's functions in the program itself, so there is one copy of them.
# Nothing else is exported, since it would replace a plugin's or a library's function of the same name.
program = executable(
  'rffbench',
  cli_sources,
  dependencies: harness_dep,
  link_whole: variants_static,
  link_args: '-Wl,--export-dynamic-symbol=rfb_*',
  install: not get_option('wheel'),
)

subdir('python')
if get_option('wheel')
  subdir_done()
endif
subdir('tests')
subdir('tools/bench')
subdir('tools/packaging')
