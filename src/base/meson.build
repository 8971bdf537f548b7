reader_sources += files(
  'arena.c',
  'buffer.c',
  'checksum.c',
  'cpu.c',
  'dtype.c',
  'error.c',
  'hash_map.c',
  'number.c',
  'suggest.c',
  'version.c',
)

avx2_sources += files(
  'x86/checksum_avx2.c',
)

builder_sources += files(
  'option.c',
)
