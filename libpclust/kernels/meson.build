sources += files('dispatch.c')
kernel_templates = files(
  'byte_template.c',
  'distance_template.c',
  'filter_template.c',
  'message_template.c',
  'pairs_template.c',
  'row_template.c',
)

# Each level's primitives, its vector size in bytes, and the flags that it needs.
kernel_levels = {'plain': ['plain', 16, []]}
if host_machine.cpu_family() == 'x86_64'
  kernel_levels += {
    'avx2': ['avx2', 32, ['-mavx2', '-mfma']],
    'avx512': ['avx512', 64, ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl',
                              '-mavx512vnni', '-mfma']],
  }
elif host_machine.cpu_family() == 'aarch64'
  kernel_levels += {
    'neon': ['neon', 16, []],
    'neon_dot': ['neon', 16, ['-march=armv8.2-a+dotprod']],
  }
endif

kernel_objects = []
foreach level, how : kernel_levels
  kernel_objects += static_library('kernels_' + level, kernel_templates,
    c_args: internal_args + how[2] + ['-DPC_LEVEL=' + level,
                                      '-DPC_PRIMITIVES="kernels/@0@.h"'.format(how[0]),
                                      '-DPC_VECTOR_BYTES=@0@'.format(how[1])],
    include_directories: internal_include,
    dependencies: mpi_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach
