# For `./task races`, which builds these with ThreadSanitizer.
wrapped = []
foreach name : ['g_mutex_lock', 'g_mutex_unlock', 'g_cond_wait', 'g_once_init_enter', 'g_once_init_leave', 'GOMP_parallel']
  wrapped += '-Wl,--wrap=' + name
endforeach
executable(
  'rffbench',
  cli_sources,
  'annotations.c',
  dependencies: harness_dep,
  link_whole: variants_static,
  link_args: wrapped,
  build_by_default: false,
)
executable('control', 'control.c', 'annotations.c', dependencies: common_dep, link_args: wrapped, build_by_default: false)
