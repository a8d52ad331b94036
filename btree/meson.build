highway = dependency('libhwy')

btree_lib = static_library(
  'ortet_btree',
  files(
    'compact/sweep.cc',
    'compact/tree_builder.cc',
    'edit/merge.cc',
    'edit/rebalance.cc',
    'edit/repack.cc',
    'edit/subtree.cc',
    'edit/writer.cc',
    'ids/byte_set.cc',
    'ids/id_block.cc',
    'ids/id_block_builder.cc',
    'ids/integer_set.cc',
    'ids/integer_set_edit.cc',
    'ids/set_packing.cc',
    'node/node.cc',
    'node/node_keys.cc',
    'node/packer.cc',
    'read/cursor.cc',
    'read/read_ahead.cc',
    'read/search.cc',
    'walk/page_reader.cc',
    'walk/walker.cc',
  ),
  include_directories: source_root,
  dependencies: [pager_dep, highway],
  gnu_symbol_visibility: 'hidden',
)

btree_dep = declare_dependency(link_with: btree_lib, dependencies: [pager_dep, highway])
