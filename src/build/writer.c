#include "build/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "build/encoder.h"
#include "build/finalize.h"
#include "build/schema_check.h"
#include "os/clock.h"
#include "os/folder.h"
#include "pack/batch_file.h"
#include "reader/outputs.h"
#include "text/string_list.h"

struct navpack_writer {
    navpack_builder *builder;
    build_run run;
    source corpus;    /* a source with no files, which only supplies options to record_load */
    file_path out;    /* the output folder's absolute path */
    file_path folder; /* the scratch folder for the spool and the maps */
    file_path spool_path;
    int spool;
    map_store maps;
    encoder sink;
    schema_check checker;
    string_list reserved; /* batch keys that a step field may not use as its name */
    buffer entry;         /* the spool entry being added */
    arena memory;
    uint64_t count;
    bool takes_rows;
    bool broken; /* a write failed, so the spool cannot be trusted */
};

/* Appended to the "found no samples" error when all rows were skipped. */
#define ROWS_HINT                                                                                  \
    "; a row needs \"instruction\" and \"path\", and the files that it names are looked for in "   \
    "data_dir"

static const source_kind writer_kind = {.name = "writer",
                                        .advise_on_units = record_advise_on_units};

/* Replaces the sink's `skip`. An input that a build would skip is an error for a writer, because
 * the caller can fix it immediately. */
static navpack_status fail_instead_of_skipping(sink *base, const char *reason, const char *detail,
                                               navpack_error *error)
{
    return FAIL_DATA(error, "%s: %s%s", ((encoder *)base)->location,
                     strcmp(reason, SKIP_MISSING_MAP) == 0 ? "there is no such image: " : "",
                     detail);
}

/* Warns about options that a writer does not use. They are not errors, because one set of options
 * may serve both a build and a writer. */
static void warn_of_unused_options(build_run *run)
{
    const build_options *options = &run->options;
    if (options->source.skip_bad)
        summary_warn(run->result, "skip_bad has no effect on a writer: catch the error of a sample "
                                  "that it rejects, and continue");
    if (options->source.read_limit >= 0)
        summary_warn(run->result,
                     "read_limit has no effect on a writer: it takes every sample that is added");
    /* Do not warn if data_dir came from a trainer's config file, which always names a corpus. */
    if (options->data_dir && options_set_directly(options, &options->data_dir))
        summary_warn(run->result, "data_dir has no effect on a writer: give each image's own path");
}

static navpack_status check_options(build_run *run, bool takes_rows, navpack_error *error)
{
    const build_options *options = &run->options;
    if (takes_rows && (options->shard.count > 0 || options->source.read_limit >= 0))
        return FAIL_USAGE(
            error, "shard and read_limit are for files; select the rows before you pass them in");
    if (options->shard.count > 0)
        return FAIL_USAGE(error, "a writer cannot be a shard");
    if (!takes_rows)
        warn_of_unused_options(run);
    return NAVPACK_OK;
}

/* Copies the output path and makes it absolute, because the caller may free the string, or change
 * its working directory between samples. */
static navpack_status make_output_absolute(navpack_writer *writer, navpack_error *error)
{
    file_path working_folder = {""};
    const char *out = writer->run.options.out_path;
    if (!out || !*out || file_is_url(out))
        return NAVPACK_OK;
    if (*out != '/')
        TRY(file_path_resolve(&working_folder, "", error));
    writer->run.options.out_path = writer->out.text;
    return file_path_join(&writer->out, working_folder.text, out, error);
}

static navpack_status set_up(navpack_writer *writer, navpack_error *error)
{
    TRY(check_options(&writer->run, writer->takes_rows, error));
    TRY(make_output_absolute(writer, error));
    TRY(builder_lock(&writer->run, true, error));
    TRY(builder_prepare(&writer->run, &writer_kind, error));
    TRY(file_path_join(&writer->folder, writer->run.out.work.text, SCRATCH_PREFIX "collect",
                       error));
    TRY(file_path_join(&writer->spool_path, writer->folder.text, SPOOL_NAME, error));
    TRY(folder_make(writer->folder.text, error));
    const char *root = writer->takes_rows ? writer->run.options.data_dir : NULL;
    writer->corpus = (source){.options = writer->run.options.source, .root = root ? root : ""};
    writer->sink = encoder_new(&writer->run.rules, &writer->maps);
    writer->sink.out = &writer->entry;
    if (!writer->takes_rows) {
        writer->sink.base.skip = fail_instead_of_skipping;
        writer->sink.checker = &writer->checker;
    }
    outputs_reserved_names(&writer->reserved);
    TRY(buffer_status(&writer->reserved, error));
    return file_create(writer->spool_path.text, &writer->spool, error);
}

static navpack_status release(navpack_writer *writer, navpack_status outcome, navpack_error *error)
{
    file_close(&writer->spool);
    encoder_free(&writer->sink);
    map_store_free(&writer->maps);
    hash_map_free(&writer->checker.ids);
    buffer_free(&writer->reserved);
    buffer_free(&writer->entry);
    arena_free(&writer->memory);
    const navpack_status status = builder_end(writer->builder, &writer->run, outcome, error);
    free(writer);
    return status;
}

navpack_status writer_open(navpack_writer **out, navpack_builder *builder, const char *folder,
                           bool takes_rows, navpack_error *error)
{
    navpack_writer *writer = calloc(1, sizeof *writer);
    *out = NULL;
    if (!writer)
        return FAIL_MEMORY(error);
    writer->builder = builder;
    writer->takes_rows = takes_rows;
    writer->spool = -1;
    navpack_status status = builder_begin(builder, &writer->run, NULL, folder, error);
    map_store_init(&writer->maps, &writer->run.options, &writer->run.disk, writer->folder.text);
    /* The caller may overwrite one file with a new map for each sample. */
    writer->maps.files_may_change = true;
    if (status == NAVPACK_OK)
        status = set_up(writer, error);
    if (status != NAVPACK_OK)
        return release(writer, status, error);
    *out = writer;
    return NAVPACK_OK;
}

navpack_status navpack_writer_open(navpack_writer **out, navpack_builder *builder,
                                   const char *folder, navpack_error *error)
{
    return writer_open(out, builder, folder, false, error);
}

navpack_status writer_take_array(const navpack_tensor *given, const char *dtype, bool is_single,
                                 step_array *out, navpack_error *error)
{
    const int first = is_single ? 0 : 1;
    const uint64_t rows = is_single ? 1 : (uint64_t)given->shape[0];
    field *form = &out->form;
    form->ndim = given->ndim - first;
    const bool valid =
        snprintf(form->name, sizeof form->name, "%s", given->name) < FIELD_NAME_SIZE &&
        form->ndim >= 0 && form->ndim <= FIELD_MAX_DIMS && (given->data || rows == 0) &&
        dtype_from_name(dtype, &form->dtype) && form->dtype != NAVPACK_STRING;
    /* Divide the size limit by each dimension in turn, which cannot overflow. The result is 0 if
     * the array is invalid, has an empty dimension, or is too large. */
    uint64_t room = valid ? LIMIT_FILE_BYTES / dtype_size(form->dtype) / MAX(rows, 1) : 0;
    for (int i = 0; room > 0 && i < form->ndim; i++) {
        form->shape[i] = given->shape[first + i];
        room = form->shape[i] > 0 ? room / (uint64_t)form->shape[i] : 0;
    }
    if (room == 0)
        return FAIL_DATA(
            error,
            "the %s \"%.100s\" (%s) cannot be stored: it needs a name under %d bytes, "
            "numbers or bools, rows of up to %d dimensions, none empty, and at most %zu bytes",
            is_single ? "array" : "step field", given->name, dtype, FIELD_NAME_SIZE, FIELD_MAX_DIMS,
            LIMIT_FILE_BYTES);
    out->bytes = (span){given->data, rows * field_row_bytes(form)};
    out->is_single = is_single;
    return NAVPACK_OK;
}

uint64_t writer_count(const navpack_writer *writer)
{
    return writer->count;
}

static bool is_reserved(string_list_view reserved, const char *name)
{
    bool taken = field_in_group(name, BLOCK_CHECKSUMS) || strcmp(name, "__metadata__") == 0;
    FOR_EACH_STRING (other, reserved)
        taken |= field_in_group(name, other);
    return taken;
}

/* Checks the names of the step fields. A slash nests a field inside a batch's dict, so "a" and
 * "a/b" cannot both be fields. */
static navpack_status check_names(const record_extras *extras, string_list_view reserved,
                                  navpack_error *error)
{
    const step_set *steps = &extras->steps;
    if (steps->count > LIMIT_STEP_FIELDS)
        return FAIL_DATA(error, "there are %zu step fields; the limit is %d", steps->count,
                         LIMIT_STEP_FIELDS);
    for (size_t i = 0; i < steps->count; i++) {
        const char *name = steps->arrays[i].form.name;
        if (steps->arrays[i].is_single)
            continue;
        if (!*name || *name == '/' || strstr(name, "//") || file_has_suffix(name, "/") ||
            file_has_suffix(name, OFFSETS_SUFFIX) || is_reserved(reserved, name) ||
            (extras->layers && field_in_group(name, LAYERS_KEY)))
            return FAIL_DATA(error,
                             "\"%s\" cannot name a step field: it is malformed, or batches use it "
                             "for something else",
                             name);
        for (size_t j = 0; j < steps->count; j++) {
            if (i != j && !steps->arrays[j].is_single &&
                field_in_group(steps->arrays[j].form.name, name))
                return FAIL_DATA(error, "the step fields \"%s\" and \"%s\" clash", name,
                                 steps->arrays[j].form.name);
        }
    }
    return NAVPACK_OK;
}

static navpack_status add(navpack_writer *writer, span record, const record_extras *extras,
                          navpack_error *error)
{
    static const source_file no_file = {.path = ""};
    const value *entry;
    arena_reset(&writer->memory);
    buffer_clear(&writer->entry);
    const source_input input = {.file = &no_file,
                                .number = writer->count,
                                .serial = writer->count,
                                .location = arena_format(&writer->memory, "%s %" PRIu64,
                                                         writer->takes_rows ? "row" : "sample",
                                                         writer->count)};
    if (!input.location)
        return FAIL_MEMORY(error);
    writer->sink.input = writer->count;
    writer->sink.location = input.location;
    TRY_AT(check_names(extras, buffer_span(&writer->reserved), error), error, "%s", input.location);
    TRY_AT(json_parse(record, JSON_START, &writer->memory, &entry, error), error, "%s",
           input.location);
    sink *samples = &writer->sink.base;
    samples->split = source_default_split(&no_file);
    samples->label = input.location;
    navpack_status status =
        record_load(&writer->corpus, &input, entry, extras, NULL, &writer->memory, samples, error);
    if (status == NAVPACK_ERROR_DATA && writer->takes_rows && writer->run.options.source.skip_bad) {
        buffer_clear(&writer->entry);
        status = samples->skip(samples, SKIP_BAD_INPUT, error->message, error);
    }
    TRY(status);
    writer->run.progress.samples = ++writer->count;
    status =
        file_append(writer->spool, writer->spool_path.text, buffer_span(&writer->entry), error);
    writer->broken |= status != NAVPACK_OK;
    return status;
}

navpack_status writer_add(navpack_writer *writer, span record, const record_extras *extras,
                          navpack_error *error)
{
    memory_failure_reset();
    const navpack_status status = memory_failure_check(add(writer, record, extras, error), error);
    writer->broken |= writer->maps.write_failed || status == NAVPACK_ERROR_MEMORY;
    return status;
}

static navpack_status complete(navpack_writer *writer, navpack_error *error)
{
    memory_failure_reset();
    if (writer->broken)
        return FAIL(error, NAVPACK_ERROR_IO,
                    "%s: nothing was published, because an earlier sample could not be written",
                    writer->run.out.out.text);
    TRY(file_finish(&writer->spool, writer->spool_path.text, error));
    const ingest_result ingested = {.folders = &(const char *){writer->folder.text},
                                    .count = 1,
                                    .corpus = writer->run.out.out.text,
                                    .search_hint =
                                        writer->count == 0 ? "; none was added" : ROWS_HINT};
    return finalize(&writer->run, &ingested, error);
}

navpack_status writer_close(navpack_writer *writer, writer_ending ending, navpack_error *error)
{
    const bool publish = ending == WRITER_PUBLISH;
    if (ending == WRITER_CANCEL)
        writer->run.cancelled_at = monotonic_seconds();
    const navpack_status status =
        release(writer, publish ? complete(writer, error) : NAVPACK_ERROR_CANCELLED, error);
    return publish ? status : NAVPACK_OK;
}

navpack_status navpack_writer_finish(navpack_writer *writer, navpack_error *error)
{
    return writer_close(writer, WRITER_PUBLISH, error);
}

void navpack_writer_discard(navpack_writer *writer)
{
    const navpack_status status = writer ? writer_close(writer, WRITER_DISCARD, NULL) : NAVPACK_OK;
    (void)status;
}
