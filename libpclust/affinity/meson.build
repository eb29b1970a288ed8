sources += files(
  'exemplars.c',
  'from_matrix.c',
  'from_points.c',
  'lists.c',
  'maxima.c',
  'messages.c',
  'preference.c',
  'solve.c',
)
