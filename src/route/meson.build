reader_sources += files(
  'graph.c',
  'graph_draft.c',
  'panorama.c',
  'search.c',
)

builder_sources += files(
  'drawing.c',
  'metrics.c',
)
