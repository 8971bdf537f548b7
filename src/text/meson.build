reader_sources += files(
  'directions.c',
  'tokenizer.c',
  'unicode.c',
  'vocabulary.c',
  'wordpiece.c',
)
