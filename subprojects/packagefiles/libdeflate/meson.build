project(
  'libdeflate',
  'c',
  version: '1.14',
  license: 'MIT',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('COPYING')

sources = files(
  'lib/adler32.c', 'lib/crc32.c', 'lib/deflate_compress.c', 'lib/deflate_decompress.c',
  'lib/utils.c', 'lib/zlib_compress.c', 'lib/zlib_decompress.c', 'lib/arm/cpu_features.c',
  'lib/x86/cpu_features.c',
)
archive = static_library('deflate', sources, gnu_symbol_visibility: 'hidden')

meson.override_dependency(
  'libdeflate',
  declare_dependency(include_directories: '.', link_with: archive),
)
