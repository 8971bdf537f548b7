project(
  'libyaml',
  'c',
  version: '0.2.5',
  license: 'MIT',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('License')

version = meson.project_version().split('.')
archive = static_library(
  'yaml',
  files('src/api.c', 'src/loader.c', 'src/parser.c', 'src/reader.c', 'src/scanner.c'),
  c_args: [
    '-D_DEFAULT_SOURCE',
    '-DYAML_VERSION_STRING="@0@"'.format(meson.project_version()),
    '-DYAML_VERSION_MAJOR=' + version[0],
    '-DYAML_VERSION_MINOR=' + version[1],
    '-DYAML_VERSION_PATCH=' + version[2],
  ],
  include_directories: 'include',
  gnu_symbol_visibility: 'hidden',
)

meson.override_dependency(
  'yaml-0.1',
  declare_dependency(include_directories: 'include', link_with: archive),
)
