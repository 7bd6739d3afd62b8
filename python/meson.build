# The package is plain Python beside a library, which it loads with ctypes, and the program. So one build serves every
# interpreter. OpenBLAS, LAPACKE and FFTW are linked in, because an interpreter may hold others by the same names.
is_wheel = get_option('wheel')
private_libraries = []
foreach name : ['lapacke', 'openblas', 'fftw3', 'fftw3f']
  private_libraries += cc.find_library(name, static: true, required: is_wheel, disabler: true)
endforeach
# LAPACK needs this. Its full name spares users the Fortran compiler's own package.
fortran_runtime = declare_dependency(link_args: '-l:libgfortran.so.5')
package_folder = is_wheel ? import('python').find_installation(pure: false).get_install_dir() / 'rffbench' : ''

package_library = shared_module(
  'native',
  'native/blas.c',
  'native/maps.c',
  objects: [variants_static.extract_all_objects(recursive: true)],
  include_directories: variants_include,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'native' / 'exports.map',
    '-Wl,--wrap=getenv,-Bsymbolic,--no-undefined,--strip-all',
  ],
  link_depends: 'native/exports.map',
  dependencies: [private_libraries, fortran_runtime, cc.find_library('gsl'), cc.find_library('m'), dependency('sleef'),
                 dependency('threads')],
  build_by_default: false,
)
subdir('rffbench')
