sources += files(
  'answers.c',
  'graph.c',
  'holding.c',
  'layout.c',
  'output.c',
  'parcels.c',
  'rounds.c',
  'solve.c',
)
