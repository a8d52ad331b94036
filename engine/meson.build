engine_headers = include_directories('include')
engine_dependencies = [btree_dep, codec_dep, dependency('absl_flat_hash_map'), absl_private, threads]

engine_lib = static_library(
  'ortet_engine',
  files(
    'catalog.cc',
    'checks.cc',
    'database.cc',
    'editor.cc',
    'index.cc',
    'key_range.cc',
    'objects.cc',
    'redo.cc',
    'scan/entry_scan.cc',
    'scan/id_scan.cc',
    'scan/pair_scan.cc',
    'table.cc',
    'transaction.cc',
    'txn_state.cc',
    'write.cc',
  ),
  include_directories: [source_root, engine_headers],
  dependencies: engine_dependencies,
)

ortet_dep = declare_dependency(
  link_with: engine_lib,
  include_directories: engine_headers,
  dependencies: [engine_dependencies, absl_public],
)
