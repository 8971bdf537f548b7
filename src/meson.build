# A folder includes only from those listed before it, which scripts/check_includes.py checks.
reader_sources = files(
  'base/arena.c',
  'base/buffer.c',
  'base/checksum.c',
  'base/cpu.c',
  'base/dtype.c',
  'base/error.c',
  'base/hash_map.c',
  'base/number.c',
  'base/suggest.c',
  'base/version.c',
  'os/access.c',
  'os/cgroup.c',
  'os/claim.c',
  'os/clock.c',
  'os/file.c',
  'os/folder.c',
  'os/liveness.c',
  'os/pages.c',
  'os/path.c',
  'os/process.c',
  'os/resources.c',
  'os/system_error.c',
  'os/thread_pool.c',
  'codec/image.c',
  'codec/json.c',
  'codec/json_stream.c',
  'codec/json_write.c',
  'codec/png_decode.c',
  'codec/png_file.c',
  'codec/png_filter.c',
  'codec/png_libpng.c',
  'codec/signature.c',
  'codec/stream.c',
  'codec/text_file.c',
  'codec/utf8.c',
  'codec/value.c',
  'text/directions.c',
  'text/normalize.c',
  'text/tokenizer.c',
  'text/unicode.c',
  'text/vocabulary.c',
  'text/wordpiece.c',
  'raster/flatness.c',
  'raster/mask_draw.c',
  'raster/mask_runs.c',
  'raster/orient.c',
  'raster/pixels.c',
  'pack/batch_file_read.c',
  'pack/batch_file_write.c',
  'pack/block_cache.c',
  'pack/cursor.c',
  'pack/field.c',
  'pack/manifest.c',
  'pack/manifest_read.c',
  'pack/manifest_write.c',
  'pack/map_file.c',
  'pack/pack.c',
  'pack/safetensors.c',
  'pack/schema.c',
  'pack/side_file.c',
  'pack/split_name.c',
  'pack/steps.c',
  'pack/verified_cache.c',
  'dataset/map_cache.c',
  'dataset/pack_split.c',
  'reader/batch.c',
  'reader/batch_job.c',
  'reader/cache_size.c',
  'reader/collate.c',
  'reader/config.c',
  'reader/context.c',
  'reader/map_tensor.c',
  'reader/mask_tensors.c',
  'reader/normalize.c',
  'reader/option_table.c',
  'reader/options.c',
  'reader/outputs.c',
  'reader/prefetch.c',
  'reader/reader.c',
  'reader/sample_index.c',
  'reader/sampler.c',
  'reader/state.c',
  'reader/step_stats.c',
  'reader/step_tensors.c',
  'reader/tag_filter.c',
  'reader/tensor_buffer.c',
  'reader/transform.c',
  'reader/transforms/orient.c',
  'reader/transforms/redraw.c',
  'reader/transforms/rewrite.c',
  'reader/transforms/shrink.c',
  'reader/transforms/truncate.c',
)
avx2_sources = files(
  'base/x86/checksum_avx2.c',
  'raster/x86/orient_avx2.c',
  'raster/x86/pixels_avx2.c',
)

# Resizing and publishing are among these, since trainers need neither.
builder_sources = files(
  'base/option.c',
  'os/lock.c',
  'codec/ndarray.c',
  'codec/pickle.c',
  'codec/pickle_string.c',
  'raster/fit.c',
  'raster/map_bounds.c',
  'raster/resize.c',
  'pack/verify.c',
  'dataset/single_sample.c',
  'reader/prepare.c',
  'source/drif/annotations.c',
  'source/drif/curves.c',
  'source/drif/drif.c',
  'source/drif/headings.c',
  'source/drif/options.c',
  'source/drif/rollout.c',
  'source/drif/steps.c',
  'source/path.c',
  'source/records/files.c',
  'source/records/parts.c',
  'source/records/probe.c',
  'source/records/record.c',
  'source/records/record_text.c',
  'source/records/records.c',
  'source/records/tables.c',
  'source/registry.c',
  'source/source.c',
  'build/builder.c',
  'build/config.c',
  'build/corpus_scan.c',
  'build/encoder.c',
  'build/finalize.c',
  'build/fingerprints.c',
  'build/ingest.c',
  'build/map_store.c',
  'build/merge.c',
  'build/observations.c',
  'build/option_table.c',
  'build/options.c',
  'build/output_folder.c',
  'build/publish.c',
  'build/run.c',
  'build/schema_check.c',
  'build/seed_vocabulary.c',
  'build/shard.c',
  'build/spool.c',
  'build/step_cell.c',
  'build/summary.c',
  'build/sync_tree.c',
  'build/syncer.c',
  'build/trainer_options.c',
  'build/usual_sample.c',
  'build/warnings.c',
  'build/writer.c',
  'report/overlay.c',
  'report/page.c',
  'report/sample_json.c',
  'report/split_table.c',
  'report/statistics.c',
  'report/statistics_json.c',
  'report/statistics_text.c',
  'export/embedding.c',
  'export/tokenizer_json.c',
  'export/vocab_export.c',
)

command_sources = files(
  'os/interrupt.c',
  'os/terminal.c',
  'cli/arguments.c',
  'cli/build.c',
  'cli/dump.c',
  'cli/info.c',
  'cli/main.c',
  'cli/merge.c',
  'cli/output.c',
  'cli/progress.c',
  'cli/run_builder.c',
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
