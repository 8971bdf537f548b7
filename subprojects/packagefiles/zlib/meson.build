project(
  'zlib',
  'c',
  version: '1.3.1',
  license: 'Zlib',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE')

sources = files(
  'adler32.c', 'compress.c', 'crc32.c', 'deflate.c', 'gzclose.c', 'gzlib.c', 'gzread.c', 'gzwrite.c',
  'inffast.c', 'inflate.c', 'inftrees.c', 'trees.c', 'uncompr.c', 'zutil.c',
)
archive = static_library(
  'z',
  sources,
  c_args: ['-DHAVE_UNISTD_H', '-D_DEFAULT_SOURCE', '-D_LARGEFILE64_SOURCE', '-w'],
  gnu_symbol_visibility: 'hidden',
)

meson.override_dependency('zlib', declare_dependency(include_directories: '.', link_with: archive))
