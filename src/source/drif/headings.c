#include "source/drif/headings.h"

#include <math.h>

static navpack_status read_headings(const value *entry, buffer *out, navpack_error *error)
{
    const value *list;
    TRY(value_member(entry, "start_rot", &list, error));
    if (list)
        TRY_AT(value_expect(list, VALUE_LIST, error), error, "\"start_rot\"");
    for (size_t i = 0; list && i < list->count; i++) {
        const value *item = list->items[i];
        double degrees = NAN;
        if (!value_is_null_or_nan(item))
            TRY_AT(value_finite(item, &degrees, error), error, "\"start_rot\": item %zu", i + 1);
        /* In curve coordinates, the yaw is a quarter turn minus this angle. Converting to metres
         * mirrors an axis, which flips the yaw's sign. */
        const float heading = wrap_angle(degrees * (M_PI / 180) - M_PI_2);
        buffer_append(out, &heading, sizeof heading);
    }
    return buffer_status(out, error);
}

/* Returns the key in `heading_offsets` of an environment's entry with the index `set`. A split may
 * list an environment several times, and the key with a `set` of -1 holds the count. */
static digest key_of(const char *split, int64_t env_id, int64_t set)
{
    const int64_t numbers[] = {env_id, set};
    return digest_of_parts((span[]){{numbers, sizeof numbers}, span_of(split)}, 2);
}

navpack_status drif_keep_headings(drif_workspace *workspace, const char *split, int64_t env_id,
                                  const value *entry, navpack_error *error)
{
    digest key = key_of(split, env_id, -1);
    uint32_t *slot = hash_map_put(&workspace->heading_offsets, &key, sizeof key);
    if (!slot)
        return FAIL_MEMORY(error);
    key = key_of(split, env_id, (*slot)++);

    const size_t count_index = BUFFER_COUNT(&workspace->headings, float);
    buffer_append(&workspace->headings, &(float){0}, sizeof(float));
    TRY(read_headings(entry, &workspace->headings, error));
    const size_t count = BUFFER_COUNT(&workspace->headings, float) - count_index - 1;
    BUFFER_ITEMS(&workspace->headings, float)[count_index] = (float)count;
    slot = hash_map_put(&workspace->heading_offsets, &key, sizeof key);
    if (!slot)
        return FAIL_MEMORY(error);
    *slot = (uint32_t)count_index + 1;
    return NAVPACK_OK;
}

const float *drif_heading(const environment *env, const segment *part)
{
    const drif_workspace *workspace = env->corpus->state;
    const int64_t set = part->has_meta[META_SET] ? part->meta[META_SET] : 0;
    const digest key = key_of(env->input->file->split, env->entry->number, set);
    const uint32_t first =
        set < 0 ? 0 : hash_map_get(&workspace->heading_offsets, &key, sizeof key);
    if (first == 0 || !part->has_meta[META_SEGMENT] || part->meta[META_SEGMENT] < 0)
        return NULL;
    /* Merged segments are numbered after the single ones: first all pairs, then all triples, and so
     * on. Each has the heading of its first piece. */
    const float *headings = BUFFER_ITEMS(&workspace->headings, float) + first;
    int64_t index = part->meta[META_SEGMENT], count = (int64_t)headings[-1];
    for (; count > 0 && index >= count; count--)
        index -= count;
    return count > 0 ? &headings[index] : NULL;
}
