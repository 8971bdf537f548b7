project(
  'zimg',
  'cpp',
  version: '3.0.6',
  license: 'WTFPL',
  default_options: ['warning_level=0', 'werror=false'],
)

notices = files('COPYING')

# navpack turns the SIMD kernels off, so that a pack's bytes do not depend on the machine.
sources = files(
  'src/zimg/api/zimg.cpp', 'src/zimg/colorspace/colorspace.cpp',
  'src/zimg/colorspace/colorspace_param.cpp', 'src/zimg/colorspace/gamma.cpp',
  'src/zimg/colorspace/graph.cpp', 'src/zimg/colorspace/matrix3.cpp',
  'src/zimg/colorspace/operation.cpp', 'src/zimg/colorspace/operation_impl.cpp',
  'src/zimg/common/cpuinfo.cpp', 'src/zimg/common/libm_wrapper.cpp', 'src/zimg/common/matrix.cpp',
  'src/zimg/depth/blue.cpp', 'src/zimg/depth/depth.cpp', 'src/zimg/depth/depth_convert.cpp',
  'src/zimg/depth/dither.cpp', 'src/zimg/depth/quantize.cpp', 'src/zimg/graph/basic_filter.cpp',
  'src/zimg/graph/filtergraph.cpp', 'src/zimg/graph/graphbuilder.cpp',
  'src/zimg/graph/graphnode.cpp', 'src/zimg/resize/filter.cpp', 'src/zimg/resize/resize.cpp',
  'src/zimg/resize/resize_impl.cpp', 'src/zimg/unresize/bilinear.cpp',
  'src/zimg/unresize/unresize.cpp', 'src/zimg/unresize/unresize_impl.cpp',
)
archive = static_library(
  'zimg',
  sources,
  cpp_args: ['-std=c++14', '-ffp-contract=off', '-DNDEBUG'],
  include_directories: 'src/zimg',
  gnu_symbol_visibility: 'inlineshidden',
)

meson.override_dependency(
  'zimg',
  declare_dependency(include_directories: 'src/zimg/api', link_with: archive),
)
