project(
  'cjson',
  'c',
  version: '1.7.19',
  license: 'MIT',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE')

# Without ENABLE_LOCALES, cJSON cannot read "0.5" in a program whose locale has a decimal comma.
archive = static_library(
  'cjson',
  'cJSON.c',
  c_args: '-DENABLE_LOCALES',
  gnu_symbol_visibility: 'hidden',
)

meson.override_dependency('libcjson', declare_dependency(include_directories: '.', link_with: archive))
