harness_sources += files(
  'host.c',
  'proxy.c',
  'recent.c',
  'registry.c',
  'remote_pass.c',
  'sampler.c',
  'sampler_calls.c',
  'workers.c',
)
