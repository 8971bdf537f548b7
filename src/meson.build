# Each folder adds its files to these lists.
reader_sources = [] # libnavpack-reader: all that a trainer needs
avx2_sources = [] # the same, but compiled for AVX2
builder_sources = [] # what libnavpack adds: building, inference, reports and scores
command_sources = [] # only in the command

# A folder includes only from those before it, which scripts/check_includes.py checks.
subdir('base')
subdir('os')
subdir('codec')
subdir('text')
subdir('raster')
subdir('route')
subdir('pack')
subdir('dataset')
subdir('reader')
subdir('source')
subdir('build')
subdir('report')
subdir('export')
subdir('score')
subdir('cli')

includes = include_directories('.', '../include')
internal = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'dependencies': all_dependencies + xxhash_header,
}

reader_parts = [static_library('reader-part', reader_sources, kwargs: internal)]
if have_avx2
  reader_parts += static_library(
    'avx2-part',
    avx2_sources,
    c_args: ['-mavx2', '-mf16c'],
    kwargs: internal,
  )
endif
all_parts = reader_parts + static_library('builder-part', builder_sources, kwargs: internal)

# For the command, the Python extension and the tests, which may use internal headers.
navpack_internal = declare_dependency(
  include_directories: includes,
  link_with: all_parts,
  dependencies: all_dependencies,
)

navpack_command = executable('navpack', command_sources, dependencies: navpack_internal, install: true)

if get_option('python')
  if meson.version().version_compare('>=1.3')
    subdir('python')
  else
    error('the Python package needs Meson 1.3; `pip install .` brings it')
  endif
endif
