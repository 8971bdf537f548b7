project(
  'libjpeg-turbo',
  'c',
  version: '2.1.5',
  license: 'IJG AND BSD-3-Clause',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE.md', 'README.ijg')

settings = {
  'BITS_IN_JSAMPLE': 8,
  'BUILD': 'navpack',
  'CMAKE_PROJECT_NAME': meson.project_name(),
  'COPYRIGHT_YEAR': '1991-2023',
  'D_ARITH_CODING_SUPPORTED': 1,
  'INLINE': 'inline __attribute__((always_inline))',
  'JPEG_LIB_VERSION': 62,
  'LIBJPEG_TURBO_VERSION_NUMBER': 2001005,
  'MEM_SRCDST_SUPPORTED': 1,
  'SIZE_T': 8,
  'THREAD_LOCAL': '_Thread_local',
  'VERSION': meson.project_version(),
}
foreach header : ['jconfig.h', 'jconfigint.h', 'jversion.h']
  configure_file(input: header + '.in', output: header, format: 'cmake@', configuration: settings)
endforeach

# The decoder alone. Its SIMD kernels give the same pixels, and would need an assembler.
sources = files(
  'jaricom.c', 'jcomapi.c', 'jdapimin.c', 'jdapistd.c', 'jdarith.c', 'jdatasrc.c', 'jdcoefct.c',
  'jdcolor.c', 'jddctmgr.c', 'jdhuff.c', 'jdinput.c', 'jdmainct.c', 'jdmarker.c', 'jdmaster.c',
  'jdmerge.c', 'jdphuff.c', 'jdpostct.c', 'jdsample.c', 'jerror.c', 'jidctflt.c', 'jidctfst.c',
  'jidctint.c', 'jidctred.c', 'jmemmgr.c', 'jmemnobs.c', 'jquant1.c', 'jquant2.c', 'jsimd_none.c',
  'jutils.c',
)
archive = static_library('jpeg', sources, c_args: '-D_DEFAULT_SOURCE', gnu_symbol_visibility: 'hidden')

meson.override_dependency('libjpeg', declare_dependency(include_directories: '.', link_with: archive))
