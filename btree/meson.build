highway = dependency('libhwy')

btree_lib = static_library(
  'ortet_btree',
  files(
    'byte_set.cc',
    'cursor.cc',
    'damage_signs.cc',
    'extent_read_ahead.cc',
    'id_block.cc',
    'id_block_builder.cc',
    'inline_ids.cc',
    'integer_set.cc',
    'integer_set_edit.cc',
    'merge.cc',
    'node.cc',
    'node_keys.cc',
    'packer.cc',
    'page_reader.cc',
    'rebalance.cc',
    'repack.cc',
    'search.cc',
    'set_packing.cc',
    'subtree.cc',
    'sweep.cc',
    'tree_builder.cc',
    'walker.cc',
    'writer.cc',
  ),
  include_directories: source_root,
  dependencies: [pager_dep, highway],
  gnu_symbol_visibility: 'hidden',
)

btree_dep = declare_dependency(link_with: btree_lib, dependencies: [pager_dep, highway])
