reader_sources += files(
  'agreement.c',
  'map_cache.c',
  'mix.c',
  'pack_split.c',
  'selection.c',
  'tile_cache.c',
)

builder_sources += files(
  'single_sample.c',
)
