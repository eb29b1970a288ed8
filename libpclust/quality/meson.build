sources += files('compare.c')
