# bench/run builds these when it needs them.
bench_dependencies = [navpack_reader_public, dependency('threads'), dependency('zlib')]
foreach name : ['copy_limit', 'read_pack', 'time_command']
  executable(name, name + '.c', dependencies: bench_dependencies, build_by_default: false)
endforeach
