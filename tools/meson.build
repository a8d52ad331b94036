tools_dependencies = [ortet_dep, absl_private, threads, dependency('libutf8proc')]

# All that turns rows into text and back, which the fuzzers link too.
formats_library = static_library(
  'ortet_formats',
  'formats/file_kind.cc',
  'formats/json.cc',
  'formats/json_writer.cc',
  'formats/jsonl_reader.cc',
  'formats/jsonl_writer.cc',
  'formats/line_reader.cc',
  'formats/lmdb_import.cc',
  'formats/lmdb_print.cc',
  'formats/lmdb_reader.cc',
  'formats/lmdb_settings.cc',
  'formats/lmdb_writer.cc',
  'formats/loader.cc',
  'formats/tuple_json.cc',
  'frame/failure.cc',
  'frame/output.cc',
  'frame/text.cc',
  include_directories: source_root,
  dependencies: [tools_dependencies, dependency('simdjson', include_type: 'system')],
)
formats_dep = declare_dependency(
  link_with: formats_library,
  include_directories: source_root,
  dependencies: tools_dependencies,
)

# Parsing arguments is never hot, and compiles in half the time at this level.
command_line_library = static_library(
  'ortet_command_line',
  'frame/command_line.cc',
  cpp_args: '-DORTET_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [formats_dep, dependency('CLI11')],
  override_options: ['optimization=1'],
)

commands_dep = declare_dependency(
  link_with: [
    static_library(
      'ortet_commands',
      'commands/backup.cc',
      'commands/check.cc',
      'commands/commands.cc',
      'commands/compact.cc',
      'commands/database_command.cc',
      'commands/drop.cc',
      'commands/dump.cc',
      'commands/erase.cc',
      'commands/get.cc',
      'commands/key.cc',
      'commands/key_arguments.cc',
      'commands/load.cc',
      'commands/page.cc',
      'commands/put.cc',
      'commands/query.cc',
      'commands/report.cc',
      'commands/salvage.cc',
      'commands/scan.cc',
      'commands/stat.cc',
      'commands/trace.cc',
      'commands/tree.cc',
      'commands/where.cc',
      'reports/faults.cc',
      'reports/grid.cc',
      'reports/html.cc',
      'reports/html_parts.cc',
      'reports/key_text.cc',
      'reports/node_text.cc',
      'reports/summary.cc',
      dependencies: formats_dep,
      override_options: ['unity=on'],
    ),
    command_line_library,
  ],
  dependencies: formats_dep,
)

ortet_command = executable(
  'ortet',
  'main.cc',
  dependencies: commands_dep,
  install: true,
)
install_man('ortet.1')
