harness_sources += files(
  'guard.c',
  'host.c',
  'recent.c',
  'registry.c',
  'remote_pass.c',
  'sampler.c',
  'sampler_calls.c',
  'workers.c',
)
