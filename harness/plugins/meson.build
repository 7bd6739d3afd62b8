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
  'workers.c',
)
harness_sources += embed.process('python_server.py')
