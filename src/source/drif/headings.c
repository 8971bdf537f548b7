#include "source/drif/headings.h"

#include <math.h>

navpack_status drif_read_headings(const value *entry, buffer *out, navpack_error *error)
{
    const value *list;
    TRY(value_member(entry, "start_rot", &list, error));
    if (list)
        TRY_AT(value_expect(list, VALUE_LIST, error), error, "\"start_rot\"");
    for (size_t i = 0; list && i < list->count; i++) {
        const value *item = list->items[i];
        double degrees = NAN;
        if (!value_is_gap(item))
            TRY_AT(value_finite(item, &degrees, error), error, "\"start_rot\": item %zu", i + 1);
        /* In curve coordinates the yaw is a quarter turn minus this angle. In metres its sign
         * flips. */
        const float heading = wrap_angle(degrees * (M_PI / 180) - M_PI_2);
        if (out)
            buffer_append(out, &heading, sizeof heading);
    }
    return NAVPACK_OK;
}

/* The key of an environment's entry number `set`. The key with a set of -1 counts its entries. */
static digest key_of(const char *split, int64_t number, int64_t set)
{
    const int64_t numbers[] = {number, set};
    return digest_of_parts((span[]){{numbers, sizeof numbers}, span_of(split)}, 2);
}

/* Appends the count of an entry's headings, and then the headings. A faulty entry is passed over
 * here, and reported when it is loaded. */
static navpack_status index_entry(source *corpus, const char *split, const json_stream *in,
                                  navpack_error *error)
{
    drif_workspace *workspace = corpus->state;
    const value *entry, *id;
    int64_t number;
    arena_reset(&corpus->scratch);
    if (json_parse(buffer_span(&in->entry), in->start, &corpus->scratch, &entry, NULL) !=
            NAVPACK_OK ||
        value_require(entry, "id", &id, NULL) != NAVPACK_OK ||
        value_integer(id, &number, NULL) != NAVPACK_OK)
        return NAVPACK_OK;
    digest key = key_of(split, number, -1);
    uint32_t *slot = hash_map_put(&workspace->heading_places, &key, sizeof key);
    if (!slot)
        return FAIL_MEMORY(error);
    key = key_of(split, number, (*slot)++);

    const size_t place = BUFFER_COUNT(&workspace->headings, float);
    buffer_append(&workspace->headings, &(float){0}, sizeof(float));
    const bool sound = drif_read_headings(entry, &workspace->headings, NULL) == NAVPACK_OK;
    TRY(buffer_status(&workspace->headings, error));
    const size_t count = BUFFER_COUNT(&workspace->headings, float) - place - 1;
    if (!sound || count == 0) {
        buffer_truncate(&workspace->headings, place * sizeof(float));
        return NAVPACK_OK;
    }
    BUFFER_ITEMS(&workspace->headings, float)[place] = (float)count;
    slot = hash_map_put(&workspace->heading_places, &key, sizeof key);
    if (!slot)
        return FAIL_MEMORY(error);
    *slot = (uint32_t)place + 1;
    return NAVPACK_OK;
}

navpack_status drif_index_headings(source *corpus, navpack_error *error)
{
    navpack_status status = NAVPACK_OK;
    for (const source_file *file = corpus->files; file < corpus->files + corpus->file_count;
         file++) {
        json_stream in;
        bool readable = json_stream_open(&in, file->path, NULL) == NAVPACK_OK;
        while (status == NAVPACK_OK && readable && json_stream_next(&in, NULL) == NAVPACK_OK)
            status = index_entry(corpus, file->split, &in, error);
        json_stream_close(&in);
    }
    return status;
}

const float *drif_heading(const environment *env, const segment *part)
{
    const drif_workspace *workspace = env->corpus->state;
    const int64_t set = part->has_meta[META_SET] ? part->meta[META_SET] : 0;
    const digest key = key_of(env->input->file->split, env->number, set);
    const uint32_t first = set < 0 ? 0 : hash_map_get(&workspace->heading_places, &key, sizeof key);
    if (first == 0 || !part->has_meta[META_SEGMENT] || part->meta[META_SEGMENT] < 0)
        return NULL;
    /* Merged segments are numbered on after the single ones: all the pairs, then the triples. */
    const float *headings = BUFFER_ITEMS(&workspace->headings, float) + first;
    int64_t index = part->meta[META_SEGMENT], count = (int64_t)headings[-1];
    for (; count > 0 && index >= count; count--)
        index -= count;
    return count > 0 ? &headings[index] : NULL;
}
