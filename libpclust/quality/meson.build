sources += files(
  'compare.c',
  'davies_bouldin.c',
  'labelled.c',
  'silhouette.c',
)
