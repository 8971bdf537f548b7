reader_sources += files(
  'gzip.c',
  'image.c',
  'json.c',
  'json_stream.c',
  'json_write.c',
  'png_decode.c',
  'png_file.c',
  'png_filter.c',
  'png_libpng.c',
  'signature.c',
  'stream.c',
  'text_file.c',
  'utf8.c',
  'value.c',
)

builder_sources += files(
  'jpeg.c',
  'layer.c',
  'ndarray.c',
  'npy.c',
  'pickle.c',
  'pickle_string.c',
  'pnm.c',
)
