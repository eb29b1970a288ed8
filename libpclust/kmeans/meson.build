sources += files(
  '../data/blocks.c',
  '../search/assign_batch.c',
  '../search/assign_centers.c',
  '../search/assign_districts.c',
  '../search/assigner.c',
  '../spread/centroids.c',
  '../spread/draw.c',
  'lloyd.c',
  'medians.c',
  'solve.c',
  'start_greedy.c',
  'start_parallel.c',
)
