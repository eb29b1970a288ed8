sources += files(
  'duplicates.c',
  'labels.c',
)
