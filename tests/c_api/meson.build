test(
  'c_api',
  executable(
    'c_api_test',
    'c_api_test.cc',
    dependencies: [public_dep, gtest],
    override_options: test_build_options,
  ),
)
