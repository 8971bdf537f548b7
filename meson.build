project(
  'navpack',
  'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

is_linux = host_machine.system() == 'linux'
if not is_linux and host_machine.system() != 'darwin'
  error('navpack needs Linux or macOS')
endif

cc = meson.get_compiler('c')

add_project_arguments(
  is_linux ? '-D_GNU_SOURCE' : '-D_DARWIN_C_SOURCE',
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

# A library that the system lacks is built from its wrap in subprojects/.
wraps = {
  'cjson': dependency('libcjson', version: '>=1.7.13', include_type: 'system'),
  'libjpeg-turbo': dependency('libjpeg', include_type: 'system'),
  'libpng': dependency('libpng', include_type: 'system'),
  'libyaml': dependency('yaml-0.1', include_type: 'system'),
  'utf8proc': dependency('libutf8proc', include_type: 'system'),
  'xxhash': dependency('libxxhash', version: '>=0.8', include_type: 'system'),
  'zimg': dependency('zimg', include_type: 'system'),
  'zlib': dependency('zlib', include_type: 'system'),
}

# Older releases of libdeflate have no pkg-config file.
libdeflate = dependency('libdeflate', required: false, include_type: 'system')
if not libdeflate.found()
  libdeflate = cc.find_library('deflate', has_headers: 'libdeflate.h', required: false)
endif
wraps += {'libdeflate': libdeflate.found() ? libdeflate : dependency('libdeflate', include_type: 'system')}

reader_wraps = ['cjson', 'libdeflate', 'libpng', 'utf8proc', 'zlib']
all_wraps = reader_wraps + ['libjpeg-turbo', 'libyaml', 'zimg']

system_dependencies = [dependency('threads'), cc.find_library('m'), dependency('iconv')]
all_dependencies = system_dependencies
foreach name : all_wraps
  all_dependencies += wraps[name]
endforeach

# xxHash is compiled in from its header, once for each CPU level.
xxhash_header = wraps['xxhash'].partial_dependency(compile_args: true, includes: true)

bundled = {}
foreach name, found : wraps
  if found.type_name() == 'internal'
    bundled += {name: subproject(name)}
  endif
endforeach

subdir('src')

if not get_option('python') or get_option('tests').enabled()
  subdir('packaging')
  subdir('bench')
  if get_option('tests').allowed()
    subdir('tests')
  endif
endif

# The licences of what is compiled in go wherever it goes.
foreach name, sources : bundled
  install_data(sources.get_variable('notices'), install_dir: notices_folder / name)
endforeach
install_data(get_option('runtime_notices'), install_dir: notices_folder / 'runtime')
