codec_tests = files('decode_test.cc', 'number_test.cc', 'tuple_test.cc')
codec_test_dependencies = [codec_dep, absl_private, gtest]

# The vectors are JSON, which the command's reader turns into tuples.
if builds_tools
  codec_tests += files('vectors_test.cc')
  codec_test_dependencies += formats_dep
endif

test(
  'codec',
  executable(
    'codec_test',
    codec_tests,
    include_directories: source_root,
    dependencies: codec_test_dependencies,
    override_options: test_build_options,
  ),
  workdir: meson.current_source_dir(),
  timeout: 300,
)
