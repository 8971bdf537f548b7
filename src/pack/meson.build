reader_sources += files(
  'batch_file_read.c',
  'batch_file_write.c',
  'block_cache.c',
  'cursor.c',
  'field.c',
  'graph_file.c',
  'graph_handle.c',
  'manifest.c',
  'manifest_read.c',
  'manifest_write.c',
  'map_file.c',
  'pack.c',
  'safetensors.c',
  'schema.c',
  'shared_map.c',
  'side_file.c',
  'split_name.c',
  'steps.c',
  'storage.c',
  'tile_file.c',
  'tile_file_read.c',
)

builder_sources += files(
  'tile_file_write.c',
  'verify.c',
)
