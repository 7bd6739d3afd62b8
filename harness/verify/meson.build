harness_sources += files(
  'contract.c',
  'findings.c',
  'large_sizes.c',
  'probes.c',
  'small_sizes.c',
  'suspicion.c',
  'trial.c',
  'verify.c',
)
