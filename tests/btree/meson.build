test(
  'btree',
  executable(
    'btree_test',
    'id_block_test.cc',
    'model_test.cc',
    'node_test.cc',
    'shape_test.cc',
    dependencies: [btree_dep, gtest],
    override_options: test_build_options,
  ),
)
