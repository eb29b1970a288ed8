if get_option('driver')
  subdir('pclust')
endif
