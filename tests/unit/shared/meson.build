levels = files('levels.c')
terrain = files('terrain.c')

unit_tests += [
  ['shared_base', 1, files('base.c')],
  ['shared_kernels', 1, files('kernels.c') + levels],
  ['shared_filters', 1, files('filters.c') + levels + terrain],
  ['shared_search', 1, files('search.c') + levels + terrain],
  ['shared_exchanges', 4, files('exchanges.c')],
  ['shared_comm', 3, files('comm.c')],
  ['shared_threads', 3, files('threads.c')],
  ['shared_datasets', 3, files('datasets.c')],
  ['shared_refusals', 3, files('refusals.c')],
  ['shared_any_solve', 7, files('any_solve.c')],
  ['shared_quality', 4, files('quality.c')],
]
