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
    source corpus; /* has no files; records take their options from it */
    file_path out; /* absolute */
    file_path folder;
    file_path spool_path;
    int spool;
    map_store maps;
    encoder sink;
    schema_check checker;
    buffer reserved; /* the names that no step field may take */
    buffer entry;
    arena memory;
    uint64_t count;
    bool takes_rows;
    bool broken; /* a write failed, so the spool cannot be trusted */
};

/* Ends the error for rows that were all skipped. */
#define ROWS_HINT                                                                                  \
    "; a row needs \"instruction\" and \"path\", and the files that it names are looked for in "   \
    "data_dir"

static const source_kind writer_kind = {.name = "writer",
                                        .advise_on_units = record_advise_on_units};

/* What a build would skip is an error here, since the caller can mend it at once. */
static navpack_status refuse(sink *to, const char *reason, const char *detail, navpack_error *error)
{
    return FAIL_DATA(error, "%s: %s%s", ((encoder *)to)->location,
                     strcmp(reason, SKIP_MISSING_MAP) == 0 ? "there is no such image: " : "",
                     detail);
}

/* One set of options may serve both a build and a writer, so idle ones are no error. */
static void warn_of_idle_options(build_run *run)
{
    const build_options *options = &run->options;
    if (options->source.skip_bad)
        summary_warn(run->result, "skip_bad has no effect on a writer: catch the error of a sample "
                                  "that it refuses, and go on");
    if (options->source.read_limit >= 0)
        summary_warn(run->result,
                     "read_limit has no effect on a writer: it takes every sample that is added");
    /* A trainer's config names its corpus, and may still serve for the other options. */
    if (options->data_dir && options_typed(options, &options->data_dir))
        summary_warn(run->result, "data_dir has no effect on a writer: give each image's own path");
}

static navpack_status check_options(build_run *run, bool takes_rows, navpack_error *error)
{
    const build_options *options = &run->options;
    if (takes_rows && (options->shard.count > 0 || options->source.read_limit >= 0))
        return FAIL_USAGE(
            error,
            "shard and read_limit are for files; choose among the rows before you give them");
    if (options->shard.count > 0)
        return FAIL_USAGE(error, "a writer cannot be a shard");
    if (!takes_rows)
        warn_of_idle_options(run);
    return NAVPACK_OK;
}

/* The caller may change its working directory between two samples, or free the name. */
static navpack_status anchor_output(navpack_writer *to, navpack_error *error)
{
    file_path here = {""};
    const char *out = to->run.options.out_path;
    if (!out || !*out || file_is_url(out))
        return NAVPACK_OK;
    if (*out != '/')
        TRY(file_path_resolve(&here, "", error));
    to->run.options.out_path = to->out.text;
    return file_path_join(&to->out, here.text, out, error);
}

static navpack_status set_up(navpack_writer *to, navpack_error *error)
{
    TRY(check_options(&to->run, to->takes_rows, error));
    TRY(anchor_output(to, error));
    TRY(builder_lock(&to->run, true, error));
    TRY(builder_prepare(&to->run, &writer_kind, error));
    TRY(file_path_join(&to->folder, to->run.out.work.text, SCRATCH_PREFIX "collect", error));
    TRY(file_path_join(&to->spool_path, to->folder.text, SPOOL_NAME, error));
    TRY(folder_make(to->folder.text, error));
    const char *root = to->takes_rows ? to->run.options.data_dir : NULL;
    to->corpus = (source){.options = to->run.options.source, .root = root ? root : ""};
    to->sink = encoder_new(&to->run.rules, &to->maps);
    to->sink.out = &to->entry;
    if (!to->takes_rows) {
        to->sink.base.skip = refuse;
        to->sink.checker = &to->checker;
    }
    outputs_reserved_names(&to->reserved);
    TRY(buffer_status(&to->reserved, error));
    return file_create(to->spool_path.text, &to->spool, error);
}

static navpack_status release(navpack_writer *to, navpack_status outcome, navpack_error *error)
{
    file_close(&to->spool);
    encoder_free(&to->sink);
    map_store_free(&to->maps);
    hash_map_free(&to->checker.ids);
    buffer_free(&to->reserved);
    buffer_free(&to->entry);
    arena_free(&to->memory);
    const navpack_status status = builder_end(to->builder, &to->run, outcome, error);
    free(to);
    return status;
}

navpack_status writer_open(navpack_writer **out, navpack_builder *builder, const char *folder,
                           bool takes_rows, navpack_error *error)
{
    navpack_writer *to = calloc(1, sizeof *to);
    *out = NULL;
    if (!to)
        return FAIL_MEMORY(error);
    to->builder = builder;
    to->takes_rows = takes_rows;
    to->spool = -1;
    builder_begin(builder, &to->run, NULL, folder);
    map_store_init(&to->maps, &to->run.options, &to->run.disk, to->folder.text);
    /* The caller may write one file again and again, with a new map each time. */
    to->maps.rereads = true;
    const navpack_status status = set_up(to, error);
    if (status != NAVPACK_OK)
        return release(to, status, error);
    *out = to;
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
    const bool sound =
        snprintf(form->name, sizeof form->name, "%s", given->name) < FIELD_NAME_SIZE &&
        form->ndim >= 0 && form->ndim <= FIELD_MAX_DIMS && (given->data || rows == 0) &&
        dtype_from_name(dtype, &form->dtype) && form->dtype != NAVPACK_STRING;
    uint64_t room = sound ? LIMIT_FILE_BYTES / dtype_size(form->dtype) / MAX(rows, 1) : 0;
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

uint64_t writer_count(const navpack_writer *to)
{
    return to->count;
}

static bool is_taken(span reserved, const char *name)
{
    bool taken = field_in_group(name, BLOCK_CHECKSUMS) || strcmp(name, "__metadata__") == 0;
    FOR_EACH_STRING (other, reserved)
        taken |= field_in_group(name, other);
    return taken;
}

/* Slashes nest a field in a batch's dict, so no name may be the group of another. */
static navpack_status check_names(const record_extras *extras, span reserved, navpack_error *error)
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
            file_has_suffix(name, OFFSETS_SUFFIX) || is_taken(reserved, name) ||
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

static navpack_status add(navpack_writer *to, span record, const record_extras *extras,
                          navpack_error *error)
{
    static const source_file no_file = {.path = ""};
    const value *entry;
    arena_reset(&to->memory);
    buffer_clear(&to->entry);
    const source_input input = {
        .file = &no_file,
        .number = to->count,
        .serial = to->count,
        .location =
            arena_format(&to->memory, "%s %" PRIu64, to->takes_rows ? "row" : "sample", to->count)};
    if (!input.location)
        return FAIL_MEMORY(error);
    to->sink.input = to->count;
    to->sink.location = input.location;
    TRY_AT(check_names(extras, buffer_span(&to->reserved), error), error, "%s", input.location);
    TRY_AT(json_parse(record, JSON_START, &to->memory, &entry, error), error, "%s", input.location);
    sink *samples = &to->sink.base;
    samples->split = source_default_split(&no_file);
    samples->label = input.location;
    navpack_status status =
        record_load(&to->corpus, &input, entry, extras, NULL, &to->memory, samples, error);
    if (status == NAVPACK_ERROR_DATA && to->takes_rows && to->run.options.source.skip_bad) {
        buffer_clear(&to->entry);
        status = samples->skip(samples, SKIP_BAD_INPUT, error->message, error);
    }
    TRY(status);
    to->run.progress.samples = ++to->count;
    status = file_append(to->spool, to->spool_path.text, buffer_span(&to->entry), error);
    to->broken |= status != NAVPACK_OK;
    return status;
}

navpack_status writer_add(navpack_writer *to, span record, const record_extras *extras,
                          navpack_error *error)
{
    const navpack_status status = add(to, record, extras, error);
    to->broken |= to->maps.spoiled || status == NAVPACK_ERROR_MEMORY;
    return status;
}

static navpack_status complete(navpack_writer *to, navpack_error *error)
{
    if (to->broken)
        return FAIL(error, NAVPACK_ERROR_IO,
                    "%s: nothing was published, because an earlier sample could not be written",
                    to->run.out.out.text);
    TRY(file_finish(&to->spool, to->spool_path.text, error));
    const ingest_result ingested = {.folders = &(const char *){to->folder.text},
                                    .count = 1,
                                    .corpus = to->run.out.out.text,
                                    .search_hint = to->count == 0 ? "; none was added" : ROWS_HINT};
    return finalize(&to->run, &ingested, error);
}

navpack_status writer_close(navpack_writer *to, writer_ending ending, navpack_error *error)
{
    const bool publish = ending == WRITER_PUBLISH;
    if (ending == WRITER_CANCEL)
        to->run.cancelled_at = monotonic_seconds();
    const navpack_status status =
        release(to, publish ? complete(to, error) : NAVPACK_ERROR_CANCELLED, error);
    return publish ? status : NAVPACK_OK;
}

navpack_status navpack_writer_finish(navpack_writer *to, navpack_error *error)
{
    return writer_close(to, WRITER_PUBLISH, error);
}

void navpack_writer_discard(navpack_writer *to)
{
    const navpack_status status = to ? writer_close(to, WRITER_DISCARD, NULL) : NAVPACK_OK;
    (void)status;
}
