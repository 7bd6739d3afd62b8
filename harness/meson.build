harness_sources = []
subdir('results')
subdir('measure')
subdir('learners')
subdir('metrics')
subdir('plugins')
subdir('config')
subdir('sweep')
subdir('model')
subdir('verify')
subdir('stats')
subdir('report')
subdir('cli')

harness_deps = [
  datasets_dep,
  dependency('yaml-0.1'),
  dependency('jansson'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
]
# RFFBENCH_COMMIT, for run.json.
commit_header = vcs_tag(
  command: ['git', 'describe', '--always', '--dirty', '--abbrev=12'],
  input: 'cli/commit.h.in',
  output: 'commit.h',
  fallback: 'unknown',
)
cli_sources += commit_header

# RFFBENCH_CODE_DIGEST, for the journal's keys. The script has the list of folders that decide the numbers.
code_digest_header = custom_target(
  output: 'code_digest.h',
  command: [
    find_program('python3'),
    files('../tools/build/code_digest.py'),
    meson.project_source_root(),
    meson.global_build_root(),
    '@OUTPUT@',
    cc.cmd_array(),
  ],
  build_always_stale: true,
)

harness_static = static_library(
  'harness',
  harness_sources,
  code_digest_header,
  embed.process('../configs/quickstart.yaml'),
  dependencies: harness_deps,
)
# The table of metrics is linked on its own, so that a test can link another.
harness_core_dep = declare_dependency(link_with: harness_static, include_directories: '.', dependencies: harness_deps)
metric_table = static_library('metric_table', metric_table_source, dependencies: harness_deps)
harness_dep = declare_dependency(link_whole: metric_table, dependencies: harness_core_dep)
