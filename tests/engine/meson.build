# The model and the operation generator, which need no test framework.
model_dep = declare_dependency(
  link_with: static_library(
    'model',
    'model.cc',
    'random_data.cc',
    'random_reads.cc',
    'random_writes.cc',
    dependencies: ortet_dep,
    override_options: test_build_options,
  ),
  dependencies: ortet_dep,
)

fixture_dep = declare_dependency(
  link_with: static_library(
    'fixture',
    'fixture.cc',
    dependencies: [ortet_dep, gtest],
    override_options: test_build_options,
  ),
  dependencies: [model_dep, gtest],
)

test(
  'engine',
  executable(
    'engine_test',
    'backlog_test.cc',
    'data_loss_test.cc',
    'index_test.cc',
    'model_test.cc',
    'table_test.cc',
    'transaction_test.cc',
    'view_test.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
  timeout: 300,
)

sizing_dep = declare_dependency(
  link_with: static_library(
    'sizing',
    'sizing.cc',
    dependencies: fixture_dep,
    override_options: test_build_options,
  ),
  dependencies: fixture_dep,
)

test(
  'space',
  executable(
    'space_test',
    'backup_test.cc',
    'cold_test.cc',
    'compact_test.cc',
    'reclamation_test.cc',
    'scale_test.cc',
    dependencies: sizing_dep,
    override_options: test_build_options,
  ),
  timeout: 300,
)

test(
  'engine_threads',
  executable(
    'engine_threads_test',
    'upkeep_threads_test.cc',
    'write_test.cc',
    dependencies: sizing_dep,
    override_options: test_build_options,
  ),
  suite: 'threads',
  timeout: 300,
)

subdir('query')
