sources += files(
  'comm.c',
  'cores.c',
  'job.c',
  'limits.c',
  'loop.c',
  'memory.c',
  'options.c',
  'order.c',
  'reduce.c',
  'route.c',
  'statistics.c',
)
