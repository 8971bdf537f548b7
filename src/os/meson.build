reader_sources += files(
  'access.c',
  'cgroup.c',
  'clock.c',
  'file.c',
  'folder.c',
  'mapping.c',
  'pages.c',
  'path.c',
  'process.c',
  'resources.c',
  'system_error.c',
  'thread_pool.c',
)

builder_sources += files(
  'claim.c',
  'liveness.c',
  'lock.c',
)

command_sources += files(
  'interrupt.c',
  'terminal.c',
)
