# A sanitized library would need its consumers sanitized too.
if get_option('b_sanitize') == 'none' and get_option('default_library') == 'both'
  test(
    'install',
    find_program('install_test.sh'),
    args: [meson.project_build_root(), get_option('prefix'), get_option('libdir')],
    depends: [libortet.get_shared_lib(), libortet.get_static_lib(), ortet_command],
    timeout: 600,
  )
endif
