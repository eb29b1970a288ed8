sources += files(
  'centroids.c',
  'draw.c',
  'duplicates.c',
  'gather.c',
  'groups.c',
  'labels.c',
  'partition.c',
  'regions.c',
)
