project('cjson', 'c', version: '1.7.19', license: 'MIT', default_options: ['werror=false'])

libm = meson.get_compiler('c').find_library('m', required: false)

# Without ENABLE_LOCALES, cJSON cannot read "0.5" in a program whose locale has a decimal comma.
cjson = static_library(
  'cjson',
  'cJSON.c',
  c_args: '-DENABLE_LOCALES',
  dependencies: libm,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libcjson_dep = declare_dependency(include_directories: '.', link_with: cjson)
