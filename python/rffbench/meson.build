# Gathers the package in build/python/rffbench.
package_files = []
foreach name : [
  '__init__.py', '__main__.py', '_classes.py', '_commands.py', '_inputs.py', '_native.py', '_program.py', '_transformer.py',
  'py.typed',
]
  package_files += custom_target(input: name, output: name, command: ['cp', '@INPUT@', '@OUTPUT@'], install: is_wheel,
                                 install_dir: package_folder)
endforeach
foreach name, built : {'libnative.so': package_library, 'rffbench': program}
  package_files += custom_target(input: built, output: name, command: ['cp', '-f', '@INPUT@', '@OUTPUT@'],
                                 install: is_wheel, install_dir: package_folder)
endforeach
alias_target('python-package', package_files)
