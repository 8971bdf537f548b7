#include "source/records/record_layers.h"

#include <stdio.h>
#include <stdlib.h>

#include "source/record_text.h"

bool record_layers_are_given(const value *item)
{
    bool has_raster = false;
    for (size_t i = 1; value_is(item, VALUE_DICT) && i < item->count; i += 2) {
        if (value_is(item->items[i], VALUE_TEXT))
            has_raster = has_raster || record_file_is_raster(item->items[i]->text);
        else if (!value_is_null_or_nan(item->items[i]))
            return false;
    }
    return has_raster;
}

navpack_status record_layers_read(const value *item, arena *memory, const navpack_layer **out,
                                  navpack_error *error)
{
    *out = NULL;
    if (!record_layers_are_given(item))
        return NAVPACK_OK;
    navpack_layer *next = ARENA_NEW(memory, navpack_layer, item->count / 2 + 1);
    if (!(*out = next))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < item->count; i += 2) {
        if (!value_is_null_or_nan(item->items[i + 1]))
            TRY(record_file_name(item->items[i + 1], memory, &next->path, error));
        if (next->path)
            TRY(value_text(item->items[i], &next++->name, error));
    }
    return NAVPACK_OK;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const navpack_layer *)a)->name, ((const navpack_layer *)b)->name);
}

/* Normalises and validates the layers' names, and sorts the layers by them. */
static navpack_status sort_by_name(navpack_layer *layers, size_t count, arena *memory,
                                   navpack_error *error)
{
    for (navpack_layer *item = layers; item < layers + count; item++) {
        const value text = {.kind = VALUE_TEXT, .count = strlen(item->name), .text = item->name};
        TRY(record_name(&text, memory, &item->name, error));
        if (!*item->name || strchr(item->name, '/') || strlen(item->name) > LIMIT_LAYER_NAME)
            return FAIL_DATA(error, "\"%.80s\" cannot name a layer: use 1 to %d bytes, without /",
                             item->name, LIMIT_LAYER_NAME);
    }
    qsort(layers, count, sizeof *layers, by_name);
    for (size_t i = 1; i < count; i++) {
        if (by_name(&layers[i - 1], &layers[i]) == 0)
            return FAIL_DATA(error, "the layer \"%s\" is given twice", layers[i].name);
    }
    return NAVPACK_OK;
}

static navpack_status store(sink *to, const navpack_layer *given, frame *ground, layer_set *out,
                            navpack_error *error)
{
    stored_map stored;
    TRY(to->store_layer(to, given, &stored, error));
    TRY(frame_add_layer(ground, (int)stored.tiles.width, (int)stored.tiles.height, error));
    snprintf(stored.form.name, sizeof stored.form.name, "%s", given->name);
    out->forms[out->count] = stored.form;
    out->files[out->count++] = stored.tiles;
    return NAVPACK_OK;
}

navpack_status record_layers_store(const file_search *search, const navpack_layer *layers,
                                   arena *memory, frame *ground, layer_set *out,
                                   const char **missing, navpack_error *error)
{
    size_t count = 0;
    while (layers[count].name)
        count++;
    if (count > LIMIT_LAYERS)
        return FAIL_DATA(error, "there are %zu layers; the limit is %d", count, LIMIT_LAYERS);
    navpack_layer *sorted =
        (navpack_layer *)(void *)arena_copy(memory, layers, count * sizeof *layers);
    *out = (layer_set){0, ARENA_NEW(memory, layer_form, count),
                       ARENA_NEW(memory, tile_file_ref, count)};
    if (!sorted || !out->forms || !out->files)
        return FAIL_MEMORY(error);
    TRY(sort_by_name(sorted, count, memory, error));
    for (size_t i = 0; i < count; i++) {
        file_path path;
        navpack_layer given = sorted[i];
        if (given.path && !record_file_find(search, given.path, &path))
            return record_file_label(given.path, memory, missing, error);
        const char *label = NULL;
        if (given.path) {
            TRY(record_file_label(given.path, memory, &label, error));
            given.path = path.text;
        }
        TRY_AT(store(search->to, &given, ground, out, error), error, "the layer \"%s\"%s%s",
               given.name, label ? ", " : "", label ? label : "");
    }
    return NAVPACK_OK;
}
