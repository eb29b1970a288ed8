project('libpclust', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_DEFAULT_SOURCE', '-Wshadow', '-Wstrict-prototypes',
                      '-Wmissing-prototypes', '-Wvla', language: 'c')

mpi_dep = dependency(get_option('mpi'), method: 'pkg-config', include_type: 'system')
m_dep = cc.find_library('m')

subdir('include')
subdir('libpclust')
subdir('pkgconfig')
subdir('examples')
subdir('tests')
