sources += files(
  'fixed.c',
  'ledger.c',
  'sort.c',
  'status.c',
)
