project(
  'libdeflate',
  'c',
  version: '1.26',
  license: 'MIT',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('COPYING')

sources = files(
  'lib/adler32.c', 'lib/crc32.c', 'lib/deflate_compress.c', 'lib/deflate_decompress.c',
  'lib/utils.c', 'lib/zlib_compress.c', 'lib/zlib_decompress.c', 'lib/arm/cpu_features.c',
  'lib/x86/cpu_features.c',
)

# GCC may be newer than the assembler that it runs. libdeflate then has to leave out some kernels.
instructions = {
  'x86_64': {
    'AVX512VNNI': 'vpdpbusd %zmm0, %zmm0, %zmm0',
    'AVX_VNNI': '{vex} vpdpbusd %ymm0, %ymm0, %ymm0',
    'VPCLMULQDQ': 'vpclmulqdq $0, %zmm0, %zmm0, %zmm0',
  },
  'aarch64': {
    'DOTPROD': '.arch armv8.2-a+dotprod; udot v0.4s, v0.16b, v0.16b',
    'SHA3': '.arch armv8.2-a+sha3; eor3 v0.16b, v0.16b, v0.16b, v0.16b',
  },
}
cc = meson.get_compiler('c')
c_args = ['-D_DEFAULT_SOURCE'] # for O_CLOEXEC on Arm, which strict C11 hides
foreach feature, instruction : instructions.get(host_machine.cpu_family(), {})
  if cc.get_id() == 'gcc' and not cc.compiles('__asm__("' + instruction + '");', name: feature)
    c_args += '-DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_' + feature
  endif
endforeach

archive = static_library('deflate', sources, c_args: c_args, gnu_symbol_visibility: 'hidden')

meson.override_dependency(
  'libdeflate',
  declare_dependency(include_directories: '.', link_with: archive),
)
