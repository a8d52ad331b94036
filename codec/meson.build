codec_include = include_directories('include')
utf8proc = dependency('libutf8proc')

codec_library = static_library(
  'ortet_codec',
  'big_int.cc',
  'column.cc',
  'datum.cc',
  'datum_locate.cc',
  'decimal.cc',
  'decimal_digits.cc',
  'decoder.cc',
  'printable.cc',
  'radix.cc',
  'scalar_text.cc',
  'tuple_reader.cc',
  'tuple_writer.cc',
  'utf8.cc',
  'uuid.cc',
  include_directories: [source_root, codec_include],
  dependencies: [absl_public, absl_private, dependency('boost'), utf8proc],
)

codec_dep = declare_dependency(
  link_with: codec_library,
  include_directories: codec_include,
  dependencies: absl_public,
)
