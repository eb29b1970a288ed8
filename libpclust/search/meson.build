sources += files(
  'assign.c',
  'bytes.c',
  'candidates.c',
  'filter.c',
  'nearest.c',
  'scan.c',
  'search.c',
  'searcher.c',
  'spatial_order.c',
  'tree_build.c',
  'tree_search.c',
)
