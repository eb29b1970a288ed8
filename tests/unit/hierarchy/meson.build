hierarchy_reference = files('reference.c')
unit_tests += [
  ['hierarchy_against_cubic', 2, files('against_cubic.c') + hierarchy_reference],
  ['hierarchy_hard_cases', 3, files('hard_cases.c') + hierarchy_reference],
  ['hierarchy_promises', 7, files('promises.c') + hierarchy_reference],
]
