command_sources += files(
  'arguments.c',
  'build.c',
  'dump.c',
  'info.c',
  'main.c',
  'merge.c',
  'output.c',
  'run_builder.c',
  'score.c',
  'show.c',
  'verify.c',
  'vocab.c',
)
