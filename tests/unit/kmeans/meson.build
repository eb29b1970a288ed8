unit_tests += [
  ['kmeans_against_plain', 2, files('against_plain.c')],
  ['kmeans_centroids', 2, files('centroids.c')],
  ['kmeans_hard_cases', 3, files('hard_cases.c')],
  ['kmeans_promises', 7, files('promises.c')],
]
