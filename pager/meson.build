pager_deps = [absl_public, absl_private, threads]

pager_dep = declare_dependency(
  link_with: static_library(
    'pager',
    'error.cc',
    include_directories: source_root,
    dependencies: pager_deps,
  ),
  include_directories: source_root,
  dependencies: pager_deps,
)
