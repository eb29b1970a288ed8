cc.has_header('Random123/philox.h', required: true)
internal_include = [public_include, include_directories('.')]
internal_deps = [mpi_dep, m_dep, dependency('openmp'), dependency('threads'),
                 dependency('hwloc', version: '>= 2.1')]

# Results must not depend on where a compiler chooses to fuse. The other two only tell it that
# nobody reads errno or the exception flags; they change no value.
internal_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
                 '-DPC_VERSION="@0@"'.format(meson.project_version())]

# From the bottom layer up. Includes point only to earlier ones, and no solve includes another.
sources = []
subdir('base')
subdir('parallel')
subdir('kernels')
subdir('data')
subdir('search')
subdir('spread')
subdir('affinity')
subdir('hierarchy')
subdir('kmeans')
subdir('neighbors')
subdir('quality')

version_script = meson.current_source_dir() / 'pclust.map'
libpclust = library('pclust', sources,
  objects: kernel_objects,
  c_args: internal_args,
  include_directories: internal_include,
  dependencies: internal_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: '1.0.0',
  install: true,
)

pclust_dep = declare_dependency(link_with: libpclust, include_directories: public_include,
                                dependencies: mpi_dep)
meson.override_dependency('pclust', pclust_dep)
