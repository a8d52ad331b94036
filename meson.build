project(
  'ortet',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'buildtype=release',
    'default_library=both',
    'warning_level=2',
    'unity_size=100',  # Where unity is on, a whole target.
  ],
)

# clang serves too, on GCC's standard library.
compiler = meson.get_compiler('cpp')
gcc_release = compiler.get_define('_GLIBCXX_RELEASE', prefix: '#include <cstddef>')
if gcc_release == '' or gcc_release.to_int() < 16
  error(
    'Ortet needs GCC 16 or later, or clang with its standard library. This is',
    compiler.get_id(),
    compiler.version() + '; set CXX to choose another compiler.',
  )
endif

# Meson 1.0 does not know this value of cpp_std.
add_project_arguments('-std=c++23', language: 'cpp')

# Debian's Abseil includes <ciso646>, which declares nothing and warns that C++20 removed it. This
# is its include guard. Programs get it too, since they may include Abseil before our headers.
public_arguments = ['-D_GLIBCXX_CISO646']
add_project_arguments(public_arguments, language: 'cpp')

# One set of objects serves both libraries, so it is position-independent. This lets calls be inlined.
# Thread-local variables keep the default model: initial-exec can make dlopen fail, and with
# -mtls-dialect=gnu2, glibc before 2.40 may clobber vector registers.
add_project_arguments('-fno-semantic-interposition', language: 'cpp')

# Assertions are on in every build that has the tests, and in no other.
if not get_option('tests')
  add_project_arguments('-DNDEBUG', language: 'cpp')
endif

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif

# Internal headers are included by their path from here; public ones as <ortet/...>.
source_root = include_directories('.')

absl_public = [dependency('absl_status'), dependency('absl_statusor')]
absl_private = [dependency('absl_strings'), dependency('absl_str_format')]
threads = dependency('threads')

subdir('codec')
subdir('pager')
subdir('btree')
subdir('engine')
subdir('engine/c_api')
subdir('packaging')

builds_tools = get_option('tools').disable_auto_if(meson.is_subproject()).allowed()
if builds_tools
  subdir('tools')
endif
if get_option('tests')
  subdir('tests')
endif
subdir('docs/examples')
if get_option('benchmarks')
  subdir('bench')
endif
