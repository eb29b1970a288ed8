sources += files(
  '../parallel/sample_sort.c',
  'centroids.c',
  'closest.c',
  'clusters.c',
  'cut.c',
  'dendrogram.c',
  'distinct.c',
  'leaves.c',
  'pool.c',
  'reciprocal.c',
  'solve.c',
  'weightless.c',
)
subdir('single')
