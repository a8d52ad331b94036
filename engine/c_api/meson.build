c_api_lib = static_library(
  'ortet_c_api',
  'boundary.cc',
  'database.cc',
  'rows.cc',
  'tuples.cc',
  cpp_args: '-DORTET_VERSION="@0@"'.format(meson.project_version()),
  dependencies: ortet_dep,
)

c_api_dep = declare_dependency(link_with: c_api_lib, dependencies: ortet_dep)
