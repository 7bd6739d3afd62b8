criterion_dep = dependency('criterion', required: false, disabler: true, include_type: 'system')
python = find_program('/usr/bin/python3', 'python3', required: false, disabler: true)

# Under Criterion a leak exits 0 unless the sanitizer aborts.
test_env = environment(
  {
    'ASAN_OPTIONS': 'abort_on_error=1',
    'UBSAN_OPTIONS': 'abort_on_error=1:print_stacktrace=1',
    'OPENBLAS_NUM_THREADS': '1',
    'OMP_NUM_THREADS': '1',
    'PYTHONDONTWRITEBYTECODE': '1',
    'RFFBENCH_BUILD': meson.project_build_root(),
  },
)

subdir('plugins')
subdir('fuzz')
subdir('races')

suites = {
  'variants': files(
    'variants/core/test_by_name.c',
    'variants/core/test_check_arrays.c',
    'variants/core/test_saving.c',
    'variants/kernels/test_arccos.c',
    'variants/kernels/test_gradients.c',
    'variants/kernels/test_kernels.c',
    'variants/kernels/test_spectral_laws.c',
    'variants/methods/test_adaptive.c',
    'variants/methods/test_hashing.c',
    'variants/methods/test_leverage.c',
    'variants/methods/test_nystrom.c',
    'variants/methods/test_orf.c',
    'variants/methods/test_qmc.c',
    'variants/methods/test_quadrature.c',
    'variants/methods/test_structured.c',
    'variants/methods/test_table.c',
    'variants/methods/test_theory.c',
    'variants/numerics/loop_rig.c',
    'variants/numerics/test_copy_loops.c',
    'variants/numerics/test_cpu.c',
    'variants/numerics/test_factorise.c',
    'variants/numerics/test_function_loops.c',
    'variants/numerics/test_pairwise_loops.c',
    'variants/numerics/test_random.c',
    'variants/numerics/test_structured_loops.c',
    'variants/steps/test_structured.c',
    'variants/trial.c',
  ),
  'datasets': files(
    'datasets/support.c', 'datasets/read/test_delimited.c', 'datasets/read/test_formats.c',
    'datasets/read/test_input.c', 'datasets/read/test_properties.c', 'datasets/sources/test_catalogue.c',
    'datasets/prepare/test_split.c',
  ),
  'harness': files(
    'harness/csv.c', 'harness/metrics/test_lanczos.c', 'harness/journal.c', 'harness/parallel.c', 'harness/scheduling.c',
    'harness/learners/test_solvers.c', 'harness/learners/test_tuner.c',
    'harness/verify/test_contract.c',
    'harness/config/test_properties.c', 'harness/config/test_reading.c', 'harness/config/test_refusals.c',
  ),
}
foreach name, sources : suites
  suite = executable(
    'test_' + name,
    sources,
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    include_directories: variants_private_include,
    dependencies: [harness_dep, criterion_dep],
    build_by_default: false,
  )
  test(name, suite, env: test_env, timeout: 600)
endforeach

# The program again, with one new file and one new row in the table of metrics.
longer_table = custom_target(
  input: metric_table_source,
  output: 'longer_table.c',
  command: ['sed', 's/ROW(timing)/& ROW(diagonal_score)/', '@INPUT@'],
  capture: true,
)
with_new_metric = executable(
  'rffbench_with_new_metric',
  longer_table,
  '../docs/examples/diagonal_score.c',
  objects: program.extract_all_objects(recursive: false),
  dependencies: harness_core_dep,
  link_whole: variants_static,
  build_by_default: false,
)

by_file = ['--numprocesses=auto', '--maxprocesses=4', '--dist=loadfile']
test(
  'cli',
  python,
  args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider'] + by_file + [meson.current_source_dir() / 'cli'],
  env: test_env,
  depends: [program, variants_shared, test_plugins, with_new_metric],
  timeout: 900,
  priority: 1,
)

# An interpreter cannot load a library that was built with a sanitizer.
if get_option('b_sanitize') == 'none'
  test(
    'python',
    python,
    args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', meson.current_source_dir() / 'python'],
    env: test_env,
    depends: package_files,
    timeout: 600,
  )
endif
