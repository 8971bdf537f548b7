reader_sources += files(
  'agreement.c',
  'cache_budget.c',
  'map_cache.c',
  'map_table.c',
  'mix.c',
  'pack_split.c',
  'selection.c',
  'tile_cache.c',
)

builder_sources += files(
  'rasters.c',
  'single_sample.c',
)
