# A folder includes only from those listed before it.
reader_sources = files(
  'base/arena.c',
  'base/buffer.c',
  'base/checksum.c',
  'base/cpu.c',
  'base/dtype.c',
  'base/error.c',
  'base/file.c',
  'base/number.c',
  'base/pool.c',
  'base/stream.c',
  'base/suggest.c',
  'base/table.c',
  'base/version.c',
  'decode/image_channels.c',
  'decode/image_fast.c',
  'decode/image_filter.c',
  'decode/image_inspect.c',
  'decode/image_libpng.c',
  'decode/json.c',
  'decode/json_stream.c',
  'decode/json_write.c',
  'decode/sniff.c',
  'decode/text_file.c',
  'decode/utf8.c',
  'decode/value.c',
  'text/directions.c',
  'text/tokenizer.c',
  'text/unicode.c',
  'text/vocabulary.c',
  'text/wordpiece.c',
  'raster/mask_draw.c',
  'raster/mask_runs.c',
  'raster/orient.c',
  'raster/pixels.c',
  'pack/batch_file_read.c',
  'pack/batch_file_write.c',
  'pack/cursor.c',
  'pack/field.c',
  'pack/manifest.c',
  'pack/manifest_read.c',
  'pack/manifest_write.c',
  'pack/map_file.c',
  'pack/safetensors.c',
  'pack/side_file.c',
  'pack/steps.c',
  'reader/assembly.c',
  'reader/batch.c',
  'reader/collate.c',
  'reader/normalize.c',
  'reader/order.c',
  'reader/outputs.c',
  'reader/pack_handle.c',
  'reader/pictures.c',
  'reader/plan.c',
  'reader/prefetch.c',
  'reader/reader.c',
  'reader/selection.c',
  'reader/slab.c',
  'reader/state.c',
  'reader/stats.c',
  'reader/steps.c',
  'reader/vary.c',
)
avx2_sources = files('base/checksum_avx2.c', 'raster/orient_avx2.c', 'raster/pixels_avx2.c')

# Resizing and publishing are among these, since trainers need neither.
builder_sources = files(
  'raster/fit.c',
  'raster/resize.c',
  'pack/outlet.c',
  'pack/verify.c',
  'source/drif.c',
  'source/drif_curves.c',
  'source/drif_heading.c',
  'source/drif_rollout.c',
  'source/drif_steps.c',
  'source/frame.c',
  'source/ndarray.c',
  'source/path.c',
  'source/pickle.c',
  'source/pickle_string.c',
  'source/record.c',
  'source/record_text.c',
  'source/records.c',
  'source/source.c',
  'build/admission.c',
  'build/advice.c',
  'build/builder.c',
  'build/collect.c',
  'build/config.c',
  'build/encoder.c',
  'build/finish.c',
  'build/map_store.c',
  'build/merge.c',
  'build/option_table.c',
  'build/options.c',
  'build/prepare.c',
  'build/publish.c',
  'build/run.c',
  'build/seed_vocabulary.c',
  'build/shard.c',
  'build/spool.c',
  'build/stamps.c',
  'build/step_cell.c',
  'build/summary.c',
  'build/survey.c',
  'build/syncer.c',
  'build/writer.c',
  'report/embedding.c',
  'report/figures.c',
  'report/figures_json.c',
  'report/figures_text.c',
  'report/overlay.c',
  'report/page.c',
  'report/split_table.c',
  'report/tokenizer_export.c',
  'report/vocab_export.c',
)

command_sources = files(
  'cli/arguments.c',
  'cli/build.c',
  'cli/dump.c',
  'cli/info.c',
  'cli/main.c',
  'cli/merge.c',
  'cli/output.c',
  'cli/progress.c',
  'cli/show.c',
  'cli/summary.c',
  'cli/verify.c',
  'cli/vocab.c',
)

includes = include_directories('.', '../include')
internal = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'dependencies': all_dependencies + xxhash_header,
}

reader_parts = [static_library('reader-part', reader_sources, kwargs: internal)]
if have_avx2
  reader_parts += static_library(
    'avx2-part',
    avx2_sources,
    c_args: ['-mavx2', '-mf16c'],
    kwargs: internal,
  )
endif
all_parts = reader_parts + static_library('builder-part', builder_sources, kwargs: internal)

# For the command, the Python extension and the tests, which may use internal headers.
navpack_internal = declare_dependency(
  include_directories: includes,
  link_with: all_parts,
  dependencies: all_dependencies,
)

navpack_command = executable('navpack', command_sources, dependencies: navpack_internal, install: true)

if get_option('python')
  if meson.version().version_compare('>=1.3')
    subdir('python')
  else
    error('the Python package needs Meson 1.3; `pip install .` brings it')
  endif
else
  install_subdir('../include/navpack', install_dir: get_option('includedir'))
  libraries = {
    'navpack-reader': [reader_parts, reader_dependencies, 'Streams batches from navpack packs'],
    'navpack': [all_parts, all_dependencies, 'Builds and reads navpack packs'],
  }
  foreach name, spec : libraries
    # One object whose internal symbols are local, so that the static library cannot clash with
    # a program's own names.
    joined = custom_target(
      input: spec[0],
      output: name + '-joined.o',
      command: cc.cmd_array() + [
        '-r', '-nostdlib', '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@',
      ],
    )
    sealed = custom_target(
      input: joined,
      output: name + '.o',
      command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
    )
    built = library(
      name,
      sealed,
      dependencies: spec[1],
      include_directories: '../include',
      link_language: 'c',
      version: '0.1.0',
      install: true,
    )
    import('pkgconfig').generate(built, description: spec[2])
    set_variable(name.underscorify() + '_public', declare_dependency(
      include_directories: '../include',
      link_with: built,
    ))
  endforeach
endif
