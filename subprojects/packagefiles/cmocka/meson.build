project(
  'cmocka',
  'c',
  version: '1.1.5',
  license: 'Apache-2.0',
  default_options: ['warning_level=0', 'werror=false'],
)

has = []
foreach feature : ['INTTYPES_H', 'SIGNAL_H', 'STRINGS_H', 'SIGLONGJMP', 'STRSIGNAL', 'GCC_THREAD_LOCAL_STORAGE']
  has += '-DHAVE_' + feature
endforeach
archive = static_library(
  'cmocka',
  'src/cmocka.c',
  c_args: ['-D_GNU_SOURCE', has],
  include_directories: 'include',
)

meson.override_dependency(
  'cmocka',
  declare_dependency(include_directories: 'include', link_with: archive),
)
