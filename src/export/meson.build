builder_sources += files(
  'embedding.c',
  'tokenizer_json.c',
  'vocab_export.c',
)
