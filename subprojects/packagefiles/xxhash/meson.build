project('xxhash', 'c', version: '0.8.3', license: 'BSD-2-Clause')

notices = files('LICENSE')

# navpack defines XXH_INLINE_ALL, so the header is all that it needs.
meson.override_dependency('libxxhash', declare_dependency(include_directories: '.'))
