reader_sources += files(
  'graph.c',
  'search.c',
)

builder_sources += files(
  'drawing.c',
  'metrics.c',
)
