project('utf8proc', 'c', version: '2.10.0', license: 'MIT', default_options: ['werror=false'])

# Without this the header marks every function as exported.
unexported = '-DUTF8PROC_STATIC'

utf8proc = static_library(
  'utf8proc',
  'utf8proc.c',
  c_args: unexported,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libutf8proc_dep = declare_dependency(
  compile_args: unexported,
  include_directories: '.',
  link_with: utf8proc,
)
