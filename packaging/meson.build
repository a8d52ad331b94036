# What is installed, and what a project that has Ortet as a subproject links.

# The layers are compiled once; their objects make both the shared and the static library.
library_objects = []
foreach layer : [codec_library, pager_lib, btree_lib, engine_lib, c_api_lib]
  library_objects += layer.extract_all_objects(recursive: false)
endforeach
library_dependencies = [c_api_dep.partial_dependency(link_args: true), utf8proc]

# Until 1.0, each minor version may change the ABI.
version_parts = meson.project_version().split('.')
abi_version = '@0@.@1@'.format(version_parts[0], version_parts[1])

libortet = library(
  'ortet',
  objects: library_objects,
  dependencies: library_dependencies,
  link_language: 'cpp',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,-Bsymbolic-functions',  # Calls within the library skip the PLT.
    '-Wl,-z,nodelete',  # Its background threads outlive a dlclose.
  ],
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: abi_version,
  install: true,
)

public_dep = declare_dependency(
  link_with: libortet,
  compile_args: public_arguments,
  include_directories: [codec_include, pager_headers, engine_headers],
  dependencies: absl_public,
)
meson.override_dependency('ortet', public_dep)

foreach layer : ['codec', 'pager', 'engine']
  install_subdir('..' / layer / 'include/ortet', install_dir: get_option('includedir'))
endforeach

import('pkgconfig').generate(
  libortet,
  description: 'A storage engine: tables and indexes in one memory-mapped file',
  requires: absl_public,
  extra_cflags: public_arguments,
  libraries_private: ['-lstdc++', '-lm'],  # For programs in C.
)

cmake_directory = get_option('libdir') / 'cmake/ortet'
cmake_values = configuration_data(
  {
    'VERSION': meson.project_version(),
    'ABI_VERSION': abi_version,
    'INCLUDEDIR': get_option('includedir'),
    'LIBDIR': get_option('libdir'),
    'PUBLIC_ARGUMENTS': ';'.join(public_arguments),
  },
)
import('cmake').configure_package_config_file(
  name: 'ortet',
  input: 'ortetConfig.cmake.in',
  configuration: cmake_values,
  install_dir: cmake_directory,
)
configure_file(
  input: 'ortetConfigVersion.cmake.in',
  output: 'ortetConfigVersion.cmake',
  configuration: cmake_values,
  format: 'cmake@',
  install_dir: cmake_directory,
)
