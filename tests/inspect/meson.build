# The sample file, and the means to damage and forge it.
sample_dep = declare_dependency(
  link_with: static_library(
    'sample',
    'damage.cc',
    'file_image.cc',
    'sample.cc',
    dependencies: model_dep,
    override_options: test_build_options,
  ),
  dependencies: fixture_dep,
)

test(
  'inspect',
  executable(
    'inspect_test',
    'check_test.cc',
    'damage_test.cc',
    'inspect_test.cc',
    'live_damage_test.cc',
    'salvage_test.cc',
    dependencies: sample_dep,
    override_options: test_build_options,
  ),
  timeout: 300,
)
