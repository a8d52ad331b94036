samples_dep = declare_dependency(
  link_with: static_library(
    'samples',
    'samples.cc',
    dependencies: model_dep,
    override_options: test_build_options,
  ),
  dependencies: model_dep,
)

executable(
  'write_samples',
  'write_samples.cc',
  dependencies: samples_dep,
  override_options: test_build_options,
)

test(
  'format',
  executable(
    'format_test',
    'format_test.cc',
    cpp_args: '-DORTET_SAMPLES="@0@"'.format(meson.current_source_dir()),
    dependencies: [samples_dep, fixture_dep],
    override_options: test_build_options,
  ),
)
