reader_sources += files(
  'directions.c',
  'normalize.c',
  'tokenizer.c',
  'unicode.c',
  'vocabulary.c',
  'wordpiece.c',
)
