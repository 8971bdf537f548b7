project(
  'libpng',
  'c',
  version: '1.6.58',
  license: 'libpng-2.0',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE')

configure_file(input: 'scripts/pnglibconf.h.prebuilt', output: 'pnglibconf.h', copy: true)

sources = files(
  'png.c', 'pngerror.c', 'pngget.c', 'pngmem.c', 'pngpread.c', 'pngread.c', 'pngrio.c',
  'pngrtran.c', 'pngrutil.c', 'pngset.c', 'pngtrans.c', 'pngwio.c', 'pngwrite.c', 'pngwtran.c',
  'pngwutil.c',
)
archive = static_library(
  'png',
  sources,
  c_args: ['-DPNG_ARM_NEON_OPT=0', '-DPNG_POWERPC_VSX_OPT=0'],
  dependencies: dependency('zlib'),
  gnu_symbol_visibility: 'hidden',
)

meson.override_dependency('libpng', declare_dependency(include_directories: '.', link_with: archive))
