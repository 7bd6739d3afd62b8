harness_sources += files(
  'contract.c',
  'estimator.c',
  'findings.c',
  'trial.c',
  'verify.c',
)
