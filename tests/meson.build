under_tsan = get_option('b_sanitize').contains('thread')
if not under_tsan
  subdir('fuzz')
endif

if cc.has_function('__libc_malloc') and not under_tsan
  executable('failing-malloc', 'support/failing_malloc.c', dependencies: navpack_internal)
endif

cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if not cmocka.found()
  subdir_done()
endif

test_support = declare_dependency(
  compile_args: [
    '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
    '-DDATA_SAMPLES="@0@"'.format(meson.project_source_root() / 'data_samples'),
    '-DEMULATED=@0@'.format(meson.is_cross_build().to_int()),
  ],
  dependencies: [cmocka, system_dependencies, wraps['cjson'], wraps['libpng'], wraps['zlib']],
)
fixture = files('support/fixture.c')
scratch = files('support/scratch.c')

# Tests of the public API link the libraries that users get.
c_tests = {
  'api/test_layout': [navpack_reader_public],
  'os/test_cgroup': [navpack_internal, scratch],
  'os/test_mapping': [navpack_internal, scratch],
  'os/test_thread_pool': [navpack_internal],
  'build/test_builder': [navpack_public, scratch],
  'build/test_writer': [navpack_public, scratch],
  'reader/test_prepare': [navpack_public, fixture],
  'codec/test_json': [navpack_internal],
  'codec/test_png_decode': [navpack_internal],
  'text/test_normalize': [navpack_internal],
  'pack/test_block_cache': [navpack_internal, scratch],
  'pack/test_features': [navpack_reader_public],
  'pack/test_graph': [navpack_public, scratch],
  'raster/test_bilinear': [navpack_internal],
  'raster/test_orient': [navpack_internal],
  'raster/test_pixels': [navpack_internal],
  'reader/test_allocator': [navpack_reader_public, fixture],
  'reader/test_batches': [navpack_reader_public, fixture],
  'reader/test_cache_size': [navpack_internal],
  'reader/test_crops': [navpack_public, fixture],
  'reader/test_epochs': [navpack_reader_public, fixture],
  'reader/test_errors': [navpack_reader_public, fixture + scratch],
  'reader/test_mixes': [navpack_reader_public, fixture],
  'reader/test_new_fields': [navpack_internal],
  'reader/test_sampler': [navpack_internal],
  'route/test_search': [navpack_internal],
}
foreach name, spec : c_tests
  # The code of these folders starts no threads.
  if under_tsan and name.split('/')[0] in ['codec', 'raster', 'route', 'text']
    continue
  endif
  program = executable(
    name.underscorify(),
    name + '.c',
    spec.get(1, []),
    dependencies: [spec[0], test_support],
  )
  test(name, program, protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300)
endforeach

foreach header : ['build', 'common', 'features', 'graph', 'pack', 'prepare', 'reader', 'writer']
  static_library(
    header + '-header-alone',
    'api/header_alone.c',
    c_args: ['-DHEADER="navpack/@0@.h"'.format(header), '-Wpedantic'],
    include_directories: '../include',
  )
endforeach
