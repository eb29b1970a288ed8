sources += files(
  'lloyd.c',
  'medians.c',
  'solve.c',
  'start_greedy.c',
  'start_parallel.c',
)
