# bench/run builds these when it needs them.
bench_dependencies = [navpack_reader_public, dependency('threads'), wraps['zlib']]
bench_programs = {
  'copy_limit': ['copy_limit.c', 'stores.c', 'consumer.c'],
  'read_pack': ['read_pack.c'],
  'time_command': ['time_command.c'],
}
foreach name, sources : bench_programs
  executable(name, sources, dependencies: bench_dependencies, build_by_default: false)
endforeach
shared_module('consumer', 'consumer.c', name_prefix: '', build_by_default: false)
