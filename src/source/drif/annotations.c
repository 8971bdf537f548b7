#include "source/drif/annotations.h"

#include <inttypes.h>

#include "base/number.h"
#include "codec/utf8.h"
#include "source/drif/curves.h"
#include "source/drif/headings.h"

static navpack_status read_id(const value *entry, arena *memory, annotation *out,
                              navpack_error *error)
{
    const value *id;
    TRY(value_require(entry, "id", &id, error));
    TRY_AT(value_integer(id, &out->number, error), error, "\"id\"");
    /* File names use the id as it was written, including leading zeros. */
    if (id->kind == VALUE_TEXT) {
        const span bare = utf8_trim((span){id->text, id->count});
        out->id = arena_copy(memory, bare.data, bare.size);
    }
    int64_t number;
    if (!out->id || !number_parse_integer(out->id, &number))
        out->id = arena_format(memory, "%" PRId64, out->number);
    return out->id ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status count_repeat(source *corpus, const char *split, annotation *out,
                                   navpack_error *error)
{
    drif_workspace *workspace = corpus->state;
    const char *key = arena_format(&corpus->scratch, "%s/%s", split, out->id);
    uint32_t *times = key ? hash_map_put(&workspace->id_counts, key, strlen(key)) : NULL;
    if (!times)
        return FAIL_MEMORY(error);
    out->repeat = (*times)++;
    return NAVPACK_OK;
}

/* On failure, `faulty_part` is the part that was being read. */
static navpack_status read_parts(source *corpus, const char *split, const json_stream *in,
                                 annotation *out, navpack_error *error)
{
    const drif_options *options = corpus->own_options;
    const value *entry;
    arena_reset(&corpus->scratch);
    out->faulty_part = PART_JSON;
    TRY(json_parse(buffer_span(&in->entry), in->start, &corpus->scratch, &entry, error));
    out->faulty_part = PART_ID;
    TRY(read_id(entry, &corpus->memory, out, error));
    TRY(count_repeat(corpus, split, out, error));
    out->faulty_part = PART_HEADINGS;
    TRY(drif_keep_headings(corpus->state, split, out->number, entry, error));
    out->faulty_part = PART_INSTRUCTIONS;
    if (options->curves)
        TRY(drif_read_instructions(corpus, entry, out, error));
    out->faulty_part = PART_NONE;
    return NAVPACK_OK;
}

/* Saves an entry's error until the entry is loaded. It is then reported in input order, and
 * --skip-bad can skip it. */
static navpack_status add_annotation(source *corpus, const char *split, const json_stream *in,
                                     buffer *list, navpack_error *error)
{
    annotation parsed = {0};
    navpack_error fault;
    const navpack_status status = read_parts(corpus, split, in, &parsed, &fault);
    if (status == NAVPACK_ERROR_MEMORY ||
        (status != NAVPACK_OK && !(parsed.fault = arena_string(&corpus->memory, fault.message))))
        return FAIL_MEMORY(error);
    buffer_append(list, &parsed, sizeof parsed);
    return buffer_status(list, error);
}

navpack_status drif_read_annotations(source *corpus, navpack_error *error)
{
    drif_workspace *workspace = corpus->state;
    navpack_status status = NAVPACK_OK;
    for (size_t i = 0; i < corpus->file_count; i++) {
        const source_file *file = &corpus->files[i];
        json_stream in;
        const bool readable = json_stream_open(&in, file->path, NULL) == NAVPACK_OK;
        while (status == NAVPACK_OK && readable && json_stream_next(&in, NULL) == NAVPACK_OK)
            status = add_annotation(corpus, file->split, &in, &workspace->annotations[i], error);
        json_stream_close(&in);
    }
    return status;
}

navpack_status drif_annotation_of(const source *corpus, const source_input *input,
                                  const annotation **out, navpack_error *error)
{
    const drif_workspace *workspace = corpus->state;
    const buffer *list = &workspace->annotations[input->file - corpus->files];
    if (input->number >= BUFFER_COUNT(list, annotation))
        return FAIL(error, NAVPACK_ERROR_IO, "%s: the file changed while it was read",
                    input->file->path);
    *out = &BUFFER_ITEMS(list, annotation)[input->number];
    return NAVPACK_OK;
}

navpack_status drif_check_annotation(const environment *env, annotation_part part,
                                     navpack_error *error)
{
    if (env->entry->faulty_part != part)
        return NAVPACK_OK;
    /* The message of a JSON syntax error already includes its line. */
    return FAIL_DATA(error, "%s: %s",
                     part == PART_JSON ? env->input->file->path : env->input->location,
                     env->entry->fault);
}
