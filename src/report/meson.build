builder_sources += files(
  'feature_report.c',
  'overlay.c',
  'page.c',
  'paint.c',
  'sample_json.c',
  'split_table.c',
  'statistics.c',
  'statistics_json.c',
  'statistics_text.c',
)
