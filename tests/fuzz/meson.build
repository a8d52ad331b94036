# Each fuzzer's sources, dependencies, and number of inputs in the short run. Its first inputs are
# the files in seeds/NAME, if there are any, and its dictionary is NAME.dict.
fuzzers = {
  'keys': [['keys_fuzzer.cc'], [formats_dep], 100000],
  'jsonl': [['jsonl_fuzzer.cc', 'round_trip.cc'], [formats_dep], 20000],
  'lmdb': [['lmdb_fuzzer.cc', 'round_trip.cc'], [formats_dep], 20000],
  'image': [['image_fuzzer.cc', 'exercise.cc'], [sample_dep], 300],
  'log': [['log_fuzzer.cc', 'exercise.cc'], [sample_dep], 200],
}

foreach name, parts : fuzzers
  # Declared in every build, so that clang-tidy knows how to compile it.
  fuzzer = executable(
    name + '_fuzzer',
    parts[0],
    dependencies: parts[1],
    link_args: '-fsanitize=fuzzer',
    build_by_default: get_option('fuzzers'),
  )
  if get_option('fuzzers')
    test(
      name + '_fuzzer',
      find_program('run.sh'),
      args: [fuzzer.full_path(), name, '-seed=1', '-runs=@0@'.format(parts[2])],
      depends: fuzzer,
      workdir: meson.current_build_dir(),
      suite: 'fuzz',
      timeout: 0,
    )
  endif
endforeach
