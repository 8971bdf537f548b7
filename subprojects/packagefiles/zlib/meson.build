project(
  'zlib',
  'c',
  version: '1.3.1',
  license: 'Zlib',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE')

# Less the gz* functions, which navpack does not call.
sources = files(
  'adler32.c', 'compress.c', 'crc32.c', 'deflate.c', 'inffast.c', 'inflate.c', 'inftrees.c',
  'trees.c', 'uncompr.c', 'zutil.c',
)
archive = static_library('z', sources, gnu_symbol_visibility: 'hidden')

meson.override_dependency('zlib', declare_dependency(include_directories: '.', link_with: archive))
