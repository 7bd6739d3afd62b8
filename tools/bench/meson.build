foreach name : ['rates', 'transform']
  executable('bench_' + name, name + '.c', dependencies: harness_dep, build_by_default: false)
endforeach
