sources += files(
  'duplicates.c',
  'gather.c',
  'labels.c',
)
