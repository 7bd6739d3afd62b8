harness_sources += files(
  'contract.c',
  'contract_case.c',
  'contract_checks.c',
  'verify.c',
  'verify_bias.c',
  'verify_findings.c',
  'verify_probes.c',
  'verify_statistics.c',
  'verify_trial.c',
)
