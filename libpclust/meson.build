cc.has_header('Random123/philox.h', required: true)
internal_include = [public_include, include_directories('.')]
internal_deps = [mpi_dep, m_dep, dependency('openmp'), dependency('threads'),
                 dependency('hwloc', version: '>= 2.1')]

# Results must not depend on where a compiler chooses to fuse. The other two only tell it that
# nobody reads errno or the exception flags; they change no value.
internal_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
                 '-DPC_VERSION="@0@"'.format(meson.project_version())]

subdir('kernels')

sources = files(
  'base/fixed.c',
  'base/ledger.c',
  'base/sort.c',
  'base/status.c',
  'data/dataset.c',
  'data/directory.c',
  'data/matrix.c',
  'data/moments.c',
  'data/points.c',
  'data/result.c',
  'data/rows.c',
  'data/settings.c',
  'data/space.c',
  'data/survey.c',
  'kernels/dispatch.c',
  'parallel/comm.c',
  'parallel/cores.c',
  'parallel/job.c',
  'parallel/limits.c',
  'parallel/loop.c',
  'parallel/memory.c',
  'parallel/options.c',
  'parallel/order.c',
  'parallel/reduce.c',
  'parallel/route.c',
  'parallel/statistics.c',
  'search/assign.c',
  'search/filter.c',
  'search/nearest.c',
  'search/scan.c',
  'search/search.c',
  'search/searcher.c',
  'search/spatial_order.c',
  'search/tree_build.c',
  'search/tree_search.c',
  'spread/duplicates.c',
  'spread/labels.c',
)
subdir('affinity')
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
