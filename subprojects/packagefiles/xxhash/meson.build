project('xxhash', 'c', version: '0.8.3', license: 'BSD-2-Clause')

# navpack defines XXH_INLINE_ALL, so the header is all that it needs.
libxxhash_dep = declare_dependency(include_directories: '.')
