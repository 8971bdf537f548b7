builder_sources += files(
  'overlay.c',
  'page.c',
  'paint.c',
  'sample_json.c',
  'split_table.c',
  'statistics.c',
  'statistics_json.c',
  'statistics_text.c',
)
