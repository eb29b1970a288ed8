sources += files('single.c')
