hierarchy_reference = files('reference.c')
unit_tests += [
  ['hierarchy_against_cubic', 2, files('against_cubic.c') + hierarchy_reference],
]
