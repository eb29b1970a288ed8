unit_tests += [
  ['centroids', 2, files('centroids.c')],
]
