builder_sources += files(
  'embedding.c',
  'vocab_export.c',
)
