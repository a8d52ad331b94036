test(
  'query',
  executable(
    'query_test',
    'bounded_work_test.cc',
    'erase_test.cc',
    'live_set_test.cc',
    'oracle.cc',
    'query_test.cc',
    'random_query_test.cc',
    'typed_test.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
  timeout: 300,
)
