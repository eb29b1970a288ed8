public_include = include_directories('.')
install_headers('pclust.h')
install_subdir('pclust', install_dir: get_option('includedir'))
