# Optimising wide vectors for a narrow machine takes half a minute. None of them crosses a call, so
# how one would be passed does not matter.
test_levels = static_library('test_levels', 'levels.c',
  c_args: '-Wno-psabi',
  override_options: ['optimization=0'],
  dependencies: test_support_dep,
)
test_support_dep = declare_dependency(link_with: test_levels, dependencies: test_support_dep)
terrain = files('terrain.c')

unit_tests += [
  ['shared_base', 1, files('base.c')],
  ['shared_kernels', 1, files('kernels.c')],
  ['shared_filters', 1, files('filters.c') + terrain],
  ['shared_search', 1, files('search.c') + terrain],
  ['shared_exchanges', 4, files('exchanges.c')],
  ['shared_partition', 5, files('partition.c')],
  ['shared_comm', 3, files('comm.c')],
  ['shared_threads', 3, files('threads.c')],
  ['shared_datasets', 3, files('datasets.c')],
  ['shared_refusals', 3, files('refusals.c')],
  ['shared_any_solve', 7, files('any_solve.c')],
  ['shared_quality', 4, files('quality.c')],
]
