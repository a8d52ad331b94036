gtest = [dependency('gtest_main'), dependency('gmock')]

# Test bodies are not hot, and compile several times faster like this.
test_build_options = ['optimization=1', 'unity=on']

subdir('codec')
subdir('btree')
subdir('engine')
subdir('format')
subdir('inspect')
subdir('pager')
subdir('c_api')
if builds_tools
  subdir('tools')
  subdir('fuzz')
  subdir('install')
endif
