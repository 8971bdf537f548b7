# With -Dfuzz=true these are libFuzzer's programs. Otherwise they only replay the files that they
# are given. Both have their own checksum.c, in which every checksum matches.
fuzzing = get_option('fuzz')
fuzz_harness = static_library(
  'fuzz-harness',
  ['harness.c', '../../src/base/checksum.c'],
  c_args: ['-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION'] + (fuzzing ? [] : ['-DREPLAY']),
  dependencies: [navpack_internal, xxhash_header],
)
foreach target : ['pack', 'pickle', 'raster', 'records', 'routes']
  executable(
    'fuzz-' + target,
    target + '.c',
    link_whole: fuzz_harness,
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
    dependencies: navpack_internal,
  )
endforeach
