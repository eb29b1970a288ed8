unit_tests += [
  ['neighbors_against_loop', 5, files('against_loop.c', 'loop.c')],
  ['neighbors_hard_cases', 3, files('hard_cases.c', 'loop.c')],
  ['neighbors_promises', 7, files('promises.c', 'loop.c')],
]
