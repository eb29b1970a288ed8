unit_tests += [
  ['affinity_against_dense', 2, files('against_dense.c', 'dense.c')],
  ['affinity_hard_cases', 3, files('hard_cases.c')],
  ['affinity_promises', 7, files('promises.c')],
]
