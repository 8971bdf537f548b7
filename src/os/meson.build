reader_sources += files(
  'access.c',
  'cgroup.c',
  'claim.c',
  'clock.c',
  'file.c',
  'folder.c',
  'liveness.c',
  'pages.c',
  'path.c',
  'process.c',
  'resources.c',
  'system_error.c',
  'thread_pool.c',
)

builder_sources += files(
  'lock.c',
)

command_sources += files(
  'interrupt.c',
  'terminal.c',
)
