harness_sources = files(
  'analysis/compare.c', 'analysis/compare_datasets.c', 'analysis/compare_values.c', 'analysis/contract.c', 'analysis/contract_case.c',
  'analysis/contract_checks.c', 'analysis/csv_scan.c', 'analysis/heavy_tail.c', 'analysis/params.c', 'analysis/results.c',
  'analysis/results_cells.c', 'analysis/selection.c', 'analysis/statistics.c', 'analysis/study.c',
  'analysis/regime.c', 'analysis/results_order.c', 'analysis/selection_exact.c',
  'analysis/study_queries.c', 'analysis/study_variants.c', 'analysis/summary.c', 'analysis/target.c',
  'analysis/units.c', 'analysis/verify.c', 'analysis/verify_bias.c', 'analysis/verify_findings.c',
  'analysis/verify_probes.c', 'analysis/verify_statistics.c', 'analysis/verify_trial.c',
  'config/config.c', 'config/dataset_section.c', 'config/emit.c', 'config/kernel_section.c', 'config/node.c',
  'config/options.c', 'config/parse.c', 'config/report_block.c', 'config/section.c', 'config/value.c',
  'config/variant_section.c',
  'metrics/exact_ridge.c', 'metrics/extremes.c', 'metrics/gram.c', 'metrics/kernel_error.c',
  'metrics/kernel_shape.c', 'metrics/metric_id.c',
  'metrics/mmd.c', 'metrics/pairs.c', 'metrics/profile.c', 'metrics/risk.c', 'metrics/smoother.c', 'metrics/spectral.c',
  'metrics/table.c', 'metrics/theory.c', 'metrics/timing.c', 'metrics/workspace.c',
  'metrics/ridge/band.c', 'metrics/ridge/cholesky.c', 'metrics/ridge/dual.c', 'metrics/ridge/fit.c',
  'metrics/ridge/moments.c', 'metrics/ridge/narrow.c', 'metrics/ridge/scores.c', 'metrics/ridge/system.c',
  'metrics/ridge/test_error.c', 'metrics/ridge/tuning.c', 'metrics/ridge/wide.c',
  'model/archive.c', 'model/axes.c', 'model/contents.c', 'model/load.c', 'model/probe.c', 'model/rebuild.c',
  'model/row.c', 'model/save.c', 'model/where.c',
  'plugins/channel.c', 'plugins/guard.c', 'plugins/host.c', 'plugins/plugin_file.c', 'plugins/recent.c',
  'plugins/registry.c', 'plugins/remote_pass.c', 'plugins/sampler.c', 'plugins/sampler_calls.c', 'plugins/sampler_io.c',
  'plugins/shared_split.c', 'plugins/worker_serve.c', 'plugins/workers.c',
  'report/axis.c', 'report/axis_ticks.c', 'report/cautions.c', 'report/drawing.c', 'report/figure.c',
  'report/findings.c', 'report/gnuplot.c', 'report/number.c', 'report/output.c', 'report/page.c',
  'report/page_findings.c', 'report/page_provenance.c', 'report/page_style.c', 'report/plan.c', 'report/plan_kernels.c',
  'report/plan_panels.c', 'report/plan_profiles.c', 'report/plan_sweeps.c', 'report/report.c', 'report/script.c',
  'report/script_lines.c', 'report/script_tiles.c', 'report/side_table.c', 'report/sweeps.c', 'report/table.c',
  'report/table_latex.c', 'report/table_lists.c', 'report/table_metric.c', 'report/table_precisions.c', 'report/text.c',
  'report/wording.c',
  'support/address_space.c', 'support/blas_threads.c', 'support/launch.c',
  'support/buffer.c', 'support/csv.c', 'support/owned_files.c', 'support/parallel.c',
  'sweep/bandwidth.c', 'sweep/budget.c', 'sweep/cost.c', 'sweep/execute.c',
  'sweep/folder.c', 'sweep/grid.c', 'sweep/journal.c', 'sweep/journal_writer.c', 'sweep/key.c', 'sweep/ledger.c',
  'sweep/machine.c', 'sweep/manifest.c', 'sweep/output.c', 'sweep/pass.c', 'sweep/pass_estimate.c', 'sweep/plan.c',
  'sweep/pool.c', 'sweep/record.c', 'sweep/shard.c', 'sweep/slurm.c', 'sweep/stage.c', 'sweep/sweep.c',
  'sweep/maker.c', 'sweep/notes.c', 'sweep/tables.c', 'sweep/walk.c',
)
cli_sources = files(
  'cli/command.c', 'cli/compare.c', 'cli/export.c', 'cli/fetch.c', 'cli/fit.c', 'cli/list.c', 'cli/main.c',
  'cli/predict.c', 'cli/progress_bar.c', 'cli/report.c', 'cli/row_command.c', 'cli/run.c', 'cli/run_summary.c',
  'cli/run_table.c', 'cli/submit.c', 'cli/verify.c', 'cli/watcher.c', 'cli/worker.c',
)

harness_deps = [
  datasets_dep,
  dependency('yaml-0.1'),
  dependency('jansson'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  dependency('openmp'),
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
    files('sweep/code_digest.py'),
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
harness_dep = declare_dependency(link_with: harness_static, include_directories: '.', dependencies: harness_deps)

subdir('packaging')
