command_tests = executable(
  'command_tests',
  'arguments_test.cc',
  'command_test.cc',
  'file_kind_test.cc',
  'frame_test.cc',
  'inspecting_test.cc',
  'jsonl_test.cc',
  'lmdb_test.cc',
  'rows_test.cc',
  cpp_args: [
    '-DORTET_COMMAND_DIRECTORY="@0@"'.format(meson.project_build_root() / 'tools'),
    '-DORTET_MAN_PAGE="\'@0@\'"'.format(meson.project_source_root() / 'tools/ortet.1'),
  ],
  dependencies: fixture_dep,
  override_options: test_build_options,
)
test('command', command_tests, depends: ortet_command, timeout: 120)

test(
  'command_damage',
  executable(
    'command_damage_test',
    'damage_test.cc',
    dependencies: [commands_dep, sample_dep],
    override_options: test_build_options,
  ),
  timeout: 300,
)
