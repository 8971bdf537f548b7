project(
  'navpack',
  'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

if host_machine.system() != 'linux'
  error('navpack needs Linux')
endif

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DNAVPACK_VERSION="@0@"'.format(meson.project_version()),
  # A fused multiply-add rounds once where NumPy rounds twice, and that moves pixels.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wvla',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
  ),
  language: 'c',
)

have_avx2 = host_machine.cpu_family() == 'x86_64' and not get_option('avx2').disabled()
add_project_arguments('-DHAVE_AVX2=@0@'.format(have_avx2.to_int()), language: 'c')

# Older releases of libdeflate have no pkg-config file.
libdeflate = dependency('libdeflate', required: false)
if not libdeflate.found()
  libdeflate = cc.find_library('deflate', has_headers: 'libdeflate.h')
endif

# xxHash is compiled in from its header, once for each CPU level.
xxhash = dependency('libxxhash', version: '>=0.8', include_type: 'system')
xxhash_header = xxhash.partial_dependency(compile_args: true, includes: true)

reader_dependencies = [
  dependency('threads'),
  cc.find_library('m'),
  dependency('libpng', include_type: 'system'),
  dependency('libcjson', version: '>=1.7.13', include_type: 'system'),
  dependency('libutf8proc', include_type: 'system'),
  dependency('zlib'),
  libdeflate,
]
all_dependencies = reader_dependencies + [
  dependency('libjpeg', include_type: 'system'),
  dependency('yaml-0.1'),
  dependency('zimg'),
]

subdir('src')

if get_option('tests').allowed() and not get_option('python')
  subdir('tests')
endif

if not get_option('python')
  subdir('bench')
endif
