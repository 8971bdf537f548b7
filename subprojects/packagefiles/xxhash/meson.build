project(
  'xxhash',
  'c',
  version: '0.8.3',
  license: 'BSD-2-Clause',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('LICENSE')

# navpack defines XXH_INLINE_ALL, so the header is all that it needs.
archive = []

meson.override_dependency('libxxhash', declare_dependency(include_directories: '.'))
