reader_sources += files(
  'flatness.c',
  'levels.c',
  'map_bounds.c',
  'mask_draw.c',
  'mask_runs.c',
  'orient.c',
  'pixels.c',
  'pyramid.c',
  'tiles.c',
  'view_blend.c',
  'view_blocks.c',
  'view_nearest.c',
)

avx2_sources += files(
  'x86/bilinear_avx2.c',
  'x86/orient_avx2.c',
  'x86/pixels_avx2.c',
)

builder_sources += files(
  'fit.c',
  'frame.c',
)
