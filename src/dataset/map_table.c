#include "dataset/map_table.h"

#include "dataset/selection.h"

int64_t map_table_add(map_table *table, digest name)
{
    uint32_t *slot = hash_map_put(&table->numbers, &name, sizeof name);
    if (!slot)
        return -1;
    if (*slot == 0)
        *slot = (uint32_t)++table->count;
    return (int64_t)*slot - 1;
}

int64_t map_table_find(const map_table *table, digest name)
{
    return (int64_t)hash_map_get(&table->numbers, &name, sizeof name) - 1;
}

typedef struct scan {
    map_table *table;
    buffer *first_samples;
} scan;

static navpack_status add_sample(const selected_sample *sample, void *context, navpack_error *error)
{
    const scan *self = context;
    const size_t known = self->table->count;
    if (map_table_add(self->table, *(const digest *)sample->cells[FIELD_MAP].data) < 0)
        return FAIL_MEMORY(error);
    if (!self->first_samples || self->table->count == known)
        return NAVPACK_OK;
    buffer_append(self->first_samples, &sample->number, sizeof sample->number);
    return buffer_status(self->first_samples, error);
}

navpack_status map_table_scan(map_table *table, dataset *samples, buffer *first_samples,
                              navpack_error *error)
{
    if (!schema_has(samples->schema, FIELD_MAP))
        return FAIL_USAGE(error, "%s: the pack has no maps", samples->name);
    const sample_walk walk = {.wanted = {[FIELD_MAP] = true},
                              .visit = add_sample,
                              .context = &(scan){table, first_samples}};
    return selection_walk(samples, &(selection){0}, &walk, error);
}

void map_table_free(map_table *table)
{
    hash_map_free(&table->numbers);
    table->count = 0;
}
