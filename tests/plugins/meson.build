# Plugins take the library's functions from the program that loads them.
plugin_dep = variants_dep.partial_dependency(includes: true)
plugin_sources = {
  'taylor': [files('../../docs/examples/taylor.c'), []],
  'wrong': [files('wrong.c'), []],
  'unruly': [files('unruly.c'), []],
  'mirror': [files('mirror.c'), []],
  'steps': [files('steps.c'), []],
  'flaw_no_table': [files('malformed.c'), ['-Drfb_plugin_table=misspelt']],
}
foreach flaw : ['none', 'old_abi', 'no_hook', 'bad_default', 'crash_on_load']
  plugin_sources += {'flaw_' + flaw: [files('malformed.c'), ['-DFLAW=' + flaw.to_upper()]]}
endforeach

test_plugins = []
foreach name, recipe : plugin_sources
  test_plugins += shared_module(
    name,
    recipe[0],
    c_args: recipe[1],
    name_prefix: '',
    dependencies: [plugin_dep, cc.find_library('m')],
    build_by_default: false,
  )
endforeach
test_plugins += executable('normal_sampler', 'normal_sampler.c', dependencies: variants_dep, build_by_default: false)
test_plugins += executable(
  'rffbench_scores',
  'scores.c',
  objects: program.extract_all_objects(recursive: false),
  dependencies: harness_dep,
  build_by_default: false,
)
alias_target('test-plugins', test_plugins)
