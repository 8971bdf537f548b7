# bench/run builds these when it needs them.
executable(
  'copy_limit',
  ['copy_limit.c', 'stores.c'],
  dependencies: [dependency('threads'), wraps['zlib']],
  build_by_default: false,
)
executable('time_command', 'time_command.c', build_by_default: false)
