#include "source/records/probe.h"

#include "codec/utf8.h"
#include "source/record_text.h"
#include "source/records/record.h"
#include "source/records/tables.h"
#include "source/registry.h"

enum { PROBED_ENTRIES = 16, MAX_KEYS_SHOWN = 8 };

typedef struct prober {
    const char *path;
    arena *kept;  /* for the strings in `out` */
    arena memory; /* for one entry */
    json_stream in;
    file_probe *out;
    /* An outline of the file's first object: all its members, with each array cut down to its first
     * item. */
    buffer outline; /* of value *: keys and values alternate */
} prober;

/* Returns NULL if the current entry is not valid JSON. */
static const value *parse_entry(prober *file)
{
    const value *entry;
    const json_stream *in = &file->in;
    return json_parse(buffer_span(&in->entry), in->start, &file->memory, &entry, NULL) == NAVPACK_OK
               ? entry
               : NULL;
}

/* Reads to the end of an array, and makes a list that has only its first valid item. */
static navpack_status outline_array(prober *file, const value **out)
{
    value *list = ARENA_NEW(&file->memory, value, 1);
    const value **first = ARENA_NEW(&file->memory, const value *, 1);
    if (!list || !first)
        return NAVPACK_ERROR_MEMORY;
    navpack_status status;
    while ((status = json_stream_next(&file->in, NULL)) == NAVPACK_OK) {
        if (!*first && file->in.count <= PROBED_ENTRIES)
            *first = parse_entry(file);
    }
    *list = (value){.kind = VALUE_LIST, .count = *first != NULL, .items = (value **)first};
    *out = list;
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

/* Fills in the outline. Returns NAVPACK_END if the file is exactly one object. Stops early with
 * NAVPACK_OK at an "instruction" that is text, since the object is then an ordinary record. */
static navpack_status outline_object(prober *file)
{
    for (;;) {
        const value *pair[2];
        TRY(json_stream_next_key(&file->in, NULL));
        pair[0] = parse_entry(file);
        TRY(json_stream_next_value(&file->in, NULL));
        if (file->in.state == JSON_STREAM_ARRAY)
            TRY(outline_array(file, &pair[1]));
        else
            pair[1] = parse_entry(file);
        if (!value_is(pair[0], VALUE_TEXT) || !pair[1])
            return NAVPACK_ERROR_DATA;
        const value member = {.kind = VALUE_DICT, .count = 2, .items = (value **)pair};
        if (value_is(value_peek(&member, "instruction"), VALUE_TEXT))
            return NAVPACK_OK;
        buffer_append(&file->outline, pair, sizeof pair);
    }
}

static navpack_status find_wrapped(prober *file, const value *object, navpack_error *error)
{
    file_probe *out = file->out;
    for (size_t i = 0; i < object->count && out->wrapped_count < COUNT_OF(out->wrapped); i += 2) {
        const value *list = object->items[i + 1];
        if (list->kind != VALUE_LIST || list->count == 0 || !record_is_likely(list->items[0]))
            continue;
        const char *key = arena_string(file->kept, object->items[i]->text);
        if (!key)
            return FAIL_MEMORY(error);
        out->wrapped[out->wrapped_count++] = (wrapped_records){i / 2 + 1, key};
    }
    return NAVPACK_OK;
}

/* If the file is one object, checks whether that is a table or wraps arrays of records. Syntax
 * errors are ignored here, because the build reports them when it reads the entries. */
static navpack_status probe_object(prober *file, navpack_error *error)
{
    TRY(json_stream_open(&file->in, file->path, error));
    const bool is_one_object =
        json_stream_enter_object(&file->in) && outline_object(file) == NAVPACK_END;
    TRY(buffer_status(&file->outline, error));
    const value object = {.kind = VALUE_DICT,
                          .count = BUFFER_COUNT(&file->outline, value *),
                          .items = BUFFER_ITEMS(&file->outline, value *)};
    if (!is_one_object)
        return NAVPACK_OK;
    const navpack_status status = tables_refuse_json(file->path, &object, error);
    file->out->is_table = status != NAVPACK_OK;
    return file->out->is_table ? status : find_wrapped(file, &object, error);
}

static const char *describe_entry(prober *file, const value *entry)
{
    buffer text = {0};
    buffer_put(
        &text,
        "none of the file's first entries has both \"instruction\" and \"path\"; the first ");
    if (!value_is(entry, VALUE_DICT) || entry->count == 0)
        buffer_format(&text, "is %s",
                      value_is(entry, VALUE_DICT) ? "empty" : value_describe(entry));
    for (size_t i = 0; value_is(entry, VALUE_DICT) && i < MIN(entry->count / 2, MAX_KEYS_SHOWN);
         i++)
        buffer_format(&text, "%s\"%.40s\"", i ? ", " : "has ", entry->items[2 * i]->text);
    const char *description = text.failed ? NULL : arena_string(file->kept, text.data);
    buffer_free(&text);
    return description;
}

static navpack_status fail_not_json(const prober *file, navpack_error *error)
{
    const span line = buffer_span(&file->in.entry);
    registry_expect(file->path, error);
    if (utf8_check(line, NULL) == NAVPACK_OK)
        error_append(error, "; found text that starts \"%.40s\"", (const char *)line.data);
    else
        error_append(error, "; found binary data");
    return NAVPACK_ERROR_DATA;
}

static navpack_status probe_entries(prober *file, bool named_as_json, navpack_error *error)
{
    file_probe *out = file->out;
    json_stream *in = &file->in;
    const char *first_description = NULL;
    bool looks_like_records = false;
    TRY(json_stream_open(in, file->path, error));
    while (in->count < PROBED_ENTRIES) {
        const navpack_status status = json_stream_next(in, NULL);
        if (status == NAVPACK_END)
            break;
        if (status == NAVPACK_OK && in->count == 1 && in->state == JSON_STREAM_SEQUENCE &&
            !named_as_json && !memchr(in->entry.data, '{', in->entry.size))
            return fail_not_json(file, error);
        arena_reset(&file->memory);
        const value *entry = status == NAVPACK_OK ? parse_entry(file) : NULL;
        if (!entry || record_is_whole(entry))
            return NAVPACK_OK;
        looks_like_records |= record_is_likely(entry);
        if (!first_description && !(first_description = describe_entry(file, entry)))
            return FAIL_MEMORY(error);
    }
    out->reject_reason = first_description;
    out->looks_like_records = looks_like_records || !first_description;
    return NAVPACK_OK;
}

navpack_status probe_file(const char *path, bool named_as_json, arena *memory, file_probe *out,
                          navpack_error *error)
{
    *out = (file_probe){.looks_like_records = true};
    prober file = {.path = path, .kept = memory, .out = out};
    if (!named_as_json)
        TRY(tables_refuse_file(path, error));
    navpack_status status = probe_object(&file, error);
    json_stream_close(&file.in);
    if (status == NAVPACK_OK && out->wrapped_count == 0)
        status = probe_entries(&file, named_as_json, error);
    json_stream_close(&file.in);
    buffer_free(&file.outline);
    arena_free(&file.memory);
    return status;
}

bool probe_repeats_ids(const char *path, uint32_t file_number, uint64_t max_records, hash_map *seen)
{
    prober file = {0};
    bool repeats = false;
    navpack_status status = json_stream_open(&file.in, path, NULL);
    while (status == NAVPACK_OK && !repeats && file.in.count < max_records &&
           json_stream_next(&file.in, NULL) == NAVPACK_OK) {
        arena_reset(&file.memory);
        const value *entry = parse_entry(&file), *split = value_peek(entry, "split");
        const char *id;
        status = record_name(value_peek(entry, "id"), &file.memory, &id, NULL);
        /* A record that names its own split goes there whether or not the files are joined. */
        uint32_t *owner =
            status == NAVPACK_OK && !split ? hash_map_put(seen, id, strlen(id)) : NULL;
        repeats = owner && *owner != 0 && *owner != file_number;
        if (owner)
            *owner = file_number;
    }
    json_stream_close(&file.in);
    arena_free(&file.memory);
    return repeats;
}
