engine_headers = include_directories('include')
engine_dependencies = [
  btree_dep,
  codec_dep,
  dependency('absl_flat_hash_map'),
  absl_private,
  threads,
  utf8proc,
]

engine_lib = static_library(
  'ortet_engine',
  files(
    'catalog.cc',
    'checks.cc',
    'database.cc',
    'editor.cc',
    'index.cc',
    'index_keeper.cc',
    'key_range.cc',
    'objects.cc',
    'query/byte_stream.cc',
    'query/case_fold.cc',
    'query/conditions.cc',
    'query/id_run.cc',
    'query/integer_combine.cc',
    'query/integer_stream.cc',
    'query/key_run.cc',
    'query/pattern.cc',
    'query/plan.cc',
    'query/ranges.cc',
    'query/selection.cc',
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
