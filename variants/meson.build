variants_sources = files(
  'core/arena.c',
  'core/bandwidth.c',
  'core/bytes.c',
  'core/fit.c',
  'core/frequencies.c',
  'core/map.c',
  'core/params.c',
  'core/restore.c',
  'core/rows.c',
  'core/signs.c',
  'core/status.c',
  'kernels/arccos.c',
  'kernels/cauchy.c',
  'kernels/gradient.c',
  'kernels/kernel.c',
  'kernels/laplacian.c',
  'kernels/matern.c',
  'kernels/matrix.c',
  'kernels/normal_law.c',
  'kernels/polynomial.c',
  'kernels/variance_terms.c',
  'methods/adaptive/adaptive.c',
  'methods/adaptive/descent.c',
  'methods/adaptive/rows.c',
  'methods/adaptive/start.c',
  'methods/binning.c',
  'methods/circulant.c',
  'methods/descent/momentum.c',
  'methods/descent/sample.c',
  'methods/fastfood.c',
  'methods/iid.c',
  'methods/learned/classes.c',
  'methods/learned/holdout.c',
  'methods/learned/learned.c',
  'methods/learned/learning.c',
  'methods/learned/ridge.c',
  'methods/leverage.c',
  'methods/maclaurin.c',
  'methods/nystrom/kmeans.c',
  'methods/nystrom/nystrom.c',
  'methods/nystrom/rls.c',
  'methods/nystrom/rpcholesky.c',
  'methods/orf.c',
  'methods/positive.c',
  'methods/qmc.c',
  'methods/quadrature.c',
  'methods/rff.c',
  'methods/sorf.c',
  'methods/table.c',
  'methods/tensorsketch.c',
  'numerics/cpu.c',
  'numerics/factorise.c',
  'numerics/fft.c',
  'numerics/linalg.c',
  'numerics/octave_table.c',
  'numerics/pieces.c',
  'numerics/quantiles.c',
  'numerics/random.c',
  'steps/fourier.c',
  'steps/fourier_theory.c',
  'steps/last_step.c',
  'steps/orthogonal.c',
  'steps/projection.c',
  'steps/quasi_random.c',
  'steps/sample.c',
  'steps/sequences/points.c',
  'steps/sketch.c',
  'steps/structured.c',
)
variants_include = include_directories('include')
variants_private_include = include_directories('.')
variants_deps = numerics_deps + [dependency('fftw3'), dependency('fftw3f'), dependency('sleef'), dependency('threads')]

subdir('steps/sequences')

# The hot loops, once for each instruction set and precision. numerics/cpu.c chooses among them at run time.
instruction_sets = {'portable': ['-DVECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-DVECTOR_BYTES=32', '-mavx2', '-mfma'],
    'avx512': ['-DVECTOR_BYTES=64', '-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw', '-mfma'],
  }
endif
tuned_loops = []
foreach set, flags : instruction_sets
  foreach bits : ['64', '32']
    name = 'loops_@0@_@1@'.format(set, bits)
    tuned_loops += static_library(
      name,
      'numerics/tuned/loops_tmpl.c',
      c_args: flags + ['-DLOOPS=' + name, '-DREAL_BITS=' + bits, '-ffp-contract=fast'],
      include_directories: [variants_include, variants_private_include],
      dependencies: dependency('sleef'),
      pic: true,
    )
  endforeach
endforeach

variants_static = static_library(
  'variants',
  variants_sources,
  sobol_table,
  c_args: cc.get_supported_arguments('-fno-semantic-interposition'),
  include_directories: [variants_include, variants_private_include],
  link_whole: tuned_loops,
  dependencies: variants_deps,
  pic: true,
)
variants_dep = declare_dependency(
  link_with: variants_static,
  include_directories: variants_include,
  dependencies: variants_deps,
)

if get_option('wheel')
  subdir_done()
endif

# For other programs. The harness links the static library instead.
variants_shared = shared_library(
  'rffbench',
  link_whole: variants_static,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  include_directories: variants_include,
  dependencies: variants_deps,
  version: meson.project_version(),
  install: true,
)
install_subdir('include/rffbench', install_dir: get_option('includedir'))

# The run path lets programs and plugins find the library under any prefix, or in the build folder, with nothing set.
import('pkgconfig').generate(
  variants_shared,
  description: 'Feature maps that approximate kernels',
  libraries: get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${run_path}'],
  variables: {'run_path': '${libdir}'},
  uninstalled_variables: {'run_path': '${prefix}/variants'},
)
