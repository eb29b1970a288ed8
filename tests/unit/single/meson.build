unit_tests += [
  ['single_linkage', 7, files('linkage.c') + hierarchy_reference],
  ['friends', 7, files('friends.c') + hierarchy_reference],
]
