harness_sources += files(
  'host.c',
  'proxy.c',
  'python.c',
  'python_interpreter.c',
  'recent.c',
  'registry.c',
  'remote_pass.c',
  'sampler.c',
  'sampler_calls.c',
  'sampler_draws.c',
  'sampler_sources.c',
  'workers.c',
)
harness_sources += embed.process('python_server.py')
