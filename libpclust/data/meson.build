sources += files(
  'blocks.c',
  'dataset.c',
  'directory.c',
  'matrix.c',
  'moments.c',
  'points.c',
  'result.c',
  'rows.c',
  'settings.c',
  'space.c',
  'survey.c',
)
