# The program and the library install themselves; this is everything that goes with them.
source = meson.project_source_root()
data_folder = get_option('datadir') / 'rffbench'
doc_folder = get_option('datadir') / 'doc' / 'rffbench'

install_subdir(source / 'configs', install_dir: data_folder)
install_subdir(source / 'datasets' / 'bundled', install_dir: data_folder)
install_subdir(source / 'docs', install_dir: doc_folder, strip_directory: true)
install_data(source / 'LICENSE', source / 'variants' / 'steps' / 'sequences' / 'joe_kuo.LICENSE', install_dir: doc_folder)
install_data('rffbench.bash', rename: 'rffbench', install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_man(configure_file(input: 'rffbench.1.in', output: 'rffbench.1', configuration: {'VERSION': meson.project_version()}))
