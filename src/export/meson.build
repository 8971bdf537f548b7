builder_sources += files(
  'embedding.c',
  'record_export.c',
  'record_geometry.c',
  'vocab_export.c',
)
