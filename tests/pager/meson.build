test(
  'pager',
  executable(
    'pager_test',
    'address_space_test.cc',
    'bank.cc',
    'checksum_test.cc',
    'creation_test.cc',
    'daemon_test.cc',
    'file_test.cc',
    'free_space_test.cc',
    'process_test.cc',
    'sandbox.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
  timeout: 300,
)

test(
  'allocation',
  executable(
    'allocation_test',
    'allocation_test.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
)

test(
  'crash',
  executable(
    'crash_test',
    'bad_sector_test.cc',
    'open_and_close_test.cc',
    'power_cut_test.cc',
    'protocol_test.cc',
    'simulated_disk.cc',
    'upkeep_power_cut_test.cc',
    'workload.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
  timeout: 600,
)

test(
  'threads',
  executable(
    'threads_test',
    'bank.cc',
    'threads_test.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
  suite: 'threads',
  timeout: 300,
)
