sources += files(
  'duplicates.c',
  'gather.c',
  'groups.c',
  'labels.c',
  'partition.c',
  'regions.c',
)
