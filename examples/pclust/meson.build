# Each name has a file, commands/<name>.c, that defines <name>_command.
driver_commands = [
  'affinity',
  'friends',
  'generate',
  'hierarchy',
  'kmeans',
  'neighbors',
]

driver_sources = files(
  'base/exchange.c',
  'base/file.c',
  'base/memory.c',
  'base/process.c',
  'base/progress.c',
  'cli/help.c',
  'cli/options.c',
  'cli/suggest.c',
  'input/cells.c',
  'input/columns.c',
  'input/input.c',
  'input/lines.c',
  'input/market.c',
  'input/npy.c',
  'input/number.c',
  'input/row_values.c',
  'input/table.c',
  'input/text.c',
  'input/text_layout.c',
  'input/text_sample.c',
  'main.c',
  'output/array.c',
  'output/folder.c',
  'output/newick.c',
  'output/resources.c',
  'output/summary.c',
  'run.c',
)

driver_command_list = ''
foreach name : driver_commands
  driver_sources += files('commands' / name + '.c')
  driver_command_list += ' X(@0@)'.format(name)
endforeach
configure_file(
  output: 'command_list.h',
  configuration: {'FOR_EACH_COMMAND(X)': driver_command_list},
)

driver_compiler = meson.get_compiler('c')
driver_compiler.has_header('Random123/philox.h', required: true)

pclust_driver = executable(
  'pclust',
  driver_sources,
  c_args: '-D_GNU_SOURCE',
  dependencies: [
    pclust_dep,
    m_dep,
    dependency('jansson', version: '>=2.11'),
    driver_compiler.find_library('csv', has_headers: 'csv.h'),
  ],
  install: true,
  install_rpath: '$ORIGIN' / '..' / get_option('libdir'),
)
