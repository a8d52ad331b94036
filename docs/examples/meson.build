unicode_service = executable(
  'unicode_service',
  'unicode_service.cc',
  dependencies: [ortet_dep, absl_private],
  build_by_default: false,
)

if not get_option('tests')
  subdir_done()
endif

# Each example must print what its .txt file holds.
foreach name : ['job_queue', 'leaderboard', 'order_store']
  example = executable(name, name + '.cc', dependencies: ortet_dep, override_options: ['optimization=1'])
  test(
    name,
    find_program('bash'),
    args: ['-o', 'pipefail', '-c', '"$0" | diff "$1" -', example.full_path(), files(name + '.txt')],
    depends: example,
    suite: 'examples',
  )
endforeach

if builds_tools
  test(
    'demo',
    find_program('check_demo.sh'),
    args: meson.project_build_root(),
    depends: [unicode_service, ortet_command],
    suite: 'examples',
  )
endif

# The manual's blocks pass by compiling. They leave much unused, so warnings are off.
manual_blocks = static_library(
  'manual_blocks',
  custom_target(
    output: 'manual_blocks.cc',
    depfile: 'manual_blocks.d',
    command: [find_program('extract_blocks.py'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'],
  ),
  cpp_args: '-w',
  dependencies: ortet_dep,
  override_options: ['optimization=0'],
)
test('manual', find_program('true'), depends: manual_blocks, suite: 'examples')
