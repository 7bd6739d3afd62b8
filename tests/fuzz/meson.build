# Each target is built for libFuzzer where run.sh has set up the build, and otherwise to replay its corpus.
is_fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_support = static_library('fuzz', 'fuzz.c', 'libfuzzer.c', dependencies: harness_dep, build_by_default: false)

foreach name : ['config', 'dataset', 'journal', 'model', 'number', 'results']
  fuzzer = executable(
    name,
    [name + '.c'] + (is_fuzzing ? [] : ['replay.c']),
    link_args: is_fuzzing ? ['-fsanitize=fuzzer'] : [],
    link_with: fuzz_support,
    dependencies: harness_dep,
    build_by_default: false,
  )
  if not is_fuzzing
    test('fuzz-' + name, fuzzer, args: meson.current_source_dir() / 'corpus' / name, env: test_env)
  endif
endforeach
