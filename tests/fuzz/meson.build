# With -Dfuzz=true these are libFuzzer's programs. Otherwise they only replay the files that they
# are given. Both have their own checksum.c, in which every checksum matches.
fuzzing = get_option('fuzz')
foreach target : ['pack', 'pickle', 'raster', 'records', 'routes']
  executable(
    'fuzz-' + target,
    [target + '.c', 'harness.c', '../../src/base/checksum.c'],
    c_args: ['-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION'] + (fuzzing ? [] : ['-DREPLAY']),
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
    dependencies: [navpack_internal, xxhash_header],
  )
endforeach
