builder_sources += files(
  'scorer.c',
  'steps.c',
  'submission.c',
  'submission_write.c',
)
