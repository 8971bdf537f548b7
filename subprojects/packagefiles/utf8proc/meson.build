project(
  'utf8proc',
  'c',
  version: '2.10.0',
  license: 'MIT',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE.md')

# Without this the header marks every function as exported.
unexported = '-DUTF8PROC_STATIC'

archive = static_library(
  'utf8proc',
  'utf8proc.c',
  c_args: unexported,
  gnu_symbol_visibility: 'hidden',
)

meson.override_dependency(
  'libutf8proc',
  declare_dependency(compile_args: unexported, include_directories: '.', link_with: archive),
)
