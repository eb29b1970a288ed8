# The tests link the library's own objects, which lets them reach its internals and watch its
# allocations.
test_support = static_library('test_support',
  files('support/harness.c', 'support/memory.c', 'support/promises.c', 'support/sample.c'),
  objects: libpclust.extract_all_objects(recursive: true),
  include_directories: internal_include,
  dependencies: [internal_deps, dependency('check')],
)
test_support_dep = declare_dependency(
  link_with: test_support,
  link_args: ['-Wl,--wrap=posix_memalign', '-Wl,--wrap=free'],
  compile_args: '-ffp-contract=off',
  include_directories: [internal_include, include_directories('.')],
  dependencies: [internal_deps, dependency('check')],
)

# Each folder adds programs: [name, ranks, sources].
unit_tests = []
subdir('shared')
subdir('affinity')
subdir('hierarchy')
subdir('kmeans')
subdir('neighbors')
subdir('single')

foreach program : unit_tests
  test(program[0], mpiexec,
    args: ['-n', program[1].to_string(),
           executable(program[0], program[2], dependencies: test_support_dep)],
    env: test_env,
    suite: 'unit',
    is_parallel: program[1] == 1,
    timeout: 900,
  )
endforeach
