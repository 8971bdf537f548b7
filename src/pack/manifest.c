#include "pack/manifest.h"

#include <stdlib.h>

#include "pack/split_name.h"

const char *const side_file_names[SIDE_FILES] = {
    [SIDE_VOCAB] = "vocab.json",
    [SIDE_WORD_COUNTS] = "word_counts.json",
    [SIDE_SKIPPED] = "skipped.jsonl",
    [SIDE_GRAPH] = "graph.safetensors",
};

const char *const manifest_layout_names[] = {
    [LAYOUT_FIXED] = "fixed", [LAYOUT_PADDED] = "padded", [LAYOUT_ROWS] = "rows", NULL};

void manifest_free(manifest *pack)
{
    if (pack)
        arena_free(&pack->memory);
    free(pack);
}

bool manifest_claimed_id(span text, digest *id)
{
    const size_t before = strlen(MANIFEST_BEFORE_ID), digits = DIGEST_TEXT_SIZE - 1;
    const size_t ending = before + digits + strlen(MANIFEST_AFTER_ID);
    if (text.size < ending)
        return false;
    const char *tail = (const char *)text.data + text.size - ending;
    return memcmp(tail, MANIFEST_BEFORE_ID, before) == 0 && digest_parse(tail + before, id) &&
           memcmp(tail + before + digits, MANIFEST_AFTER_ID, strlen(MANIFEST_AFTER_ID)) == 0;
}

int manifest_version(const manifest *pack)
{
    if (pack->schema.is_compact)
        return 3;
    bool needs_version_2 = pack->settings.fit != FIT_STRETCH;
    for (size_t id = FIRST_RELEASE_FIELDS; id < STANDARD_FIELDS; id++)
        needs_version_2 |= schema_has(&pack->schema, id);
    for (size_t id = STANDARD_FIELDS; id < pack->schema.count; id++)
        needs_version_2 |= !pack->schema.fields[id].per_step;
    return needs_version_2 ? 2 : 1;
}

bool manifest_has_signature(span text)
{
    const size_t opening = strlen(MANIFEST_OPENING);
    return text.size >= opening && memcmp(text.data, MANIFEST_OPENING, opening) == 0;
}

static const pack_split *find_by_name_or_alias(const manifest *pack, const char *name)
{
    for (size_t i = 0; i < pack->split_count; i++) {
        if (strcmp(pack->splits[i].name, name) == 0)
            return &pack->splits[i];
    }
    for (size_t i = 0; i < pack->split_count; i++) {
        if (pack->splits[i].alias && strcmp(pack->splits[i].alias, name) == 0)
            return &pack->splits[i];
    }
    return NULL;
}

navpack_status manifest_find_split(const manifest *pack, const char *name, const pack_split **out,
                                   navpack_error *error)
{
    arena memory = {0};
    const char *normalized;
    *out = find_by_name_or_alias(pack, name);
    if (!*out && split_name_normalize(name, &memory, &normalized, NULL) == NAVPACK_OK)
        *out = find_by_name_or_alias(pack, normalized);
    arena_free(&memory);
    if (*out)
        return NAVPACK_OK;
    error_format(error, NAVPACK_ERROR_USAGE, "%s: no split is named \"%.80s\"; the pack has ",
                 pack->folder, name);
    for (size_t i = 0; i < pack->split_count; i++)
        error_append(error, "%s%s", i ? ", " : "", pack->splits[i].name);
    return NAVPACK_ERROR_USAGE;
}

uint64_t manifest_data_bytes(const manifest *pack)
{
    uint64_t bytes = pack->map_bytes + pack->tile_bytes;
    for (size_t i = 0; i < pack->file_count; i++)
        bytes += pack->files[i].bytes;
    for (size_t i = 0; i < SIDE_FILES; i++)
        bytes += pack->side_files[i].bytes;
    return bytes;
}

uint64_t manifest_pack_bytes(const manifest *pack)
{
    return manifest_data_bytes(pack) + strlen(pack->text);
}

navpack_status manifest_data_folder(file_path *out, const char *folder, digest id,
                                    navpack_error *error)
{
    char name[sizeof DATA_FOLDER_PREFIX + DIGEST_TEXT_SIZE] = DATA_FOLDER_PREFIX;
    digest_format(name + strlen(DATA_FOLDER_PREFIX), id);
    return file_path_join(out, folder, name, error);
}
