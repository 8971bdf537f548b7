#include "source/records/optional_keys.h"

#include <inttypes.h>

#include "codec/layer.h"
#include "pack/split_name.h"
#include "source/records/record.h"
#include "source/records/record_files.h"
#include "text/string_list.h"

/* A trial run for one key: a sink that stores nothing, and what it has observed. */
typedef struct trial {
    sink base;
    source *corpus;
    optional_key key;
    ignored_keys with_key, without_key;
    arena memory; /* for one record */

    bool added;          /* the current record gave a sample */
    string_list members; /* the name and shape of each layer or array in that sample */
    const char *missing; /* if the record was skipped instead, the file that it lacks */

    string_list first_members;  /* `members` of the first sample */
    const char *first_location; /* the location of the first sample, or NULL */
    const char *fault;          /* the first error that would stop a build, or NULL */
    const char *first_loss;     /* why the first record was lost because of the key, or NULL */
    bool lost_in_train, kept_in_train; /* some record of the train split was lost, or kept */
} trial;

static navpack_status store_map(sink *to, const char *path, stored_map *out, navpack_error *error)
{
    (void)to, (void)path, (void)error;
    *out = (stored_map){.tiles = {.height = 1, .width = 1}};
    return NAVPACK_OK;
}

/* A file whose name has a layer's ending is assumed to be valid, since decoding every layer twice
 * would be slow. */
static navpack_status store_layer(sink *to, const navpack_layer *given, stored_map *out,
                                  navpack_error *error)
{
    TRY(store_map(to, given->path, out, error));
    if (record_file_is_layer(given->path))
        return NAVPACK_OK;
    buffer file = {0};
    layer decoded;
    navpack_status status = file_read(given->path, &file, error);
    if (status == NAVPACK_OK)
        status = layer_decode(buffer_span(&file), &((trial *)to)->memory, &decoded, error);
    buffer_free(&file);
    return status;
}

static navpack_status add(sink *to, const sample *item, navpack_error *error)
{
    trial *run = (trial *)to;
    string_list *out = &run->members;
    run->added = true;
    buffer_clear(out);
    for (size_t i = 0; run->key == KEY_LAYERS && i < item->layers.count; i++) {
        buffer_format(out, "\"%s\"", item->layers.forms[i].name);
        buffer_put_char(out, '\0');
    }
    for (size_t i = 0; run->key == KEY_ARRAYS && i < item->steps.count; i++) {
        const field *form = &item->steps.arrays[i].form;
        buffer_format(out, "\"%s\" of shape (", form->name + strlen(ARRAYS_KEY "/"));
        for (int axis = 0; axis < form->ndim; axis++)
            buffer_format(out, "%s%" PRId64, axis ? ", " : "", form->shape[axis]);
        string_list_add(out, span_of(")"));
    }
    return buffer_status(out, error);
}

static navpack_status skip(sink *to, const char *reason, const char *detail, navpack_error *error)
{
    (void)reason, (void)error;
    ((trial *)to)->missing = detail;
    return NAVPACK_OK;
}

/* Returns the first string of `some` that is not in `others`, or NULL. */
static const char *first_absent(string_list_view some, string_list_view others)
{
    FOR_EACH_STRING (member, some) {
        bool found = false;
        FOR_EACH_STRING (other, others)
            found = found || strcmp(member, other) == 0;
        if (!found)
            return member;
    }
    return NULL;
}

/* Copies `text` to `*out`, unless an earlier text is there already. */
static navpack_status keep_text(trial *run, const char **out, const char *text,
                                navpack_error *error)
{
    if (!*out && text)
        *out = arena_string(&run->corpus->memory, text);
    return *out ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Records a fault if the current sample has no layers or arrays, or other ones than the first
 * sample. */
static navpack_status compare_sample(trial *run, const char *location, navpack_error *error)
{
    const string_list_view members = buffer_span(&run->members);
    if (!run->first_location) {
        buffer_append(&run->first_members, members.data, members.size);
        TRY(buffer_status(&run->first_members, error));
        TRY(keep_text(run, &run->first_location, location, error));
    }
    const string_list_view first = buffer_span(&run->first_members);
    const char *extra = first_absent(members, first), *lacking = first_absent(first, members);
    if (members.size > 0 && !extra && !lacking)
        return NAVPACK_OK;
    const char *fault =
        members.size == 0
            ? arena_format(&run->memory, "%s has none, but all records must have the same ones",
                           location)
            : arena_format(&run->memory,
                           "%s %s %s, unlike %s, but all records must have the same ones", location,
                           extra ? "has" : "lacks", extra ? extra : lacking, run->first_location);
    return keep_text(run, &run->fault, fault, error);
}

static navpack_status load(trial *run, const source_input *input, const ignored_keys *ignored,
                           navpack_error *cause)
{
    const value *entry;
    run->added = false;
    TRY(source_parse(input, &run->memory, &entry, cause));
    return record_load(run->corpus, input, entry, NULL, ignored, &run->memory, &run->base, cause);
}

static navpack_status try_record(trial *run, source_input *input, navpack_error *error)
{
    navpack_error cause;
    arena_reset(&run->memory);
    TRY(source_copy_input(input, &run->memory, error));
    const navpack_status status = load(run, input, &run->with_key, &cause);
    if (status == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    if (run->added) {
        run->kept_in_train |= strcmp(run->base.split, standard_splits[0]) == 0;
        return compare_sample(run, input->location, error);
    }
    /* If the record fails without the key too, the key is not to blame, and the build reports
     * it. */
    if (load(run, input, &run->without_key, NULL) != NAVPACK_OK || !run->added)
        return NAVPACK_OK;
    run->lost_in_train |= strcmp(run->base.split, standard_splits[0]) == 0;
    if (status != NAVPACK_OK)
        TRY(keep_text(run, &run->fault, cause.message, error));
    else
        error_format(&cause, NAVPACK_ERROR_DATA, "%s: there is no file %s", input->location,
                     run->missing);
    return keep_text(run, &run->first_loss, cause.message, error);
}

static navpack_status try_records(trial *run, key_decisions *keys, navpack_error *error)
{
    bool is_decided = false;
    source_input input;
    while (!is_decided && source_next(run->corpus, &input, NULL) == NAVPACK_OK) {
        TRY(try_record(run, &input, error));
        is_decided = run->fault && run->first_location &&
                     (run->kept_in_train || run->first_members.size == 0);
    }
    const bool leaves_none =
        !is_decided && (!run->first_location || (run->lost_in_train && !run->kept_in_train));
    keys->when_skipping.cause[run->key] = leaves_none ? run->first_loss : NULL;
    keys->when_stopping.cause[run->key] =
        run->fault ? run->fault : keys->when_skipping.cause[run->key];
    return NAVPACK_OK;
}

navpack_status optional_keys_decide(key_decisions *keys, optional_key key, source *corpus,
                                    navpack_error *error)
{
    trial run = {
        .base = {.store_map = store_map, .store_layer = store_layer, .add = add, .skip = skip},
        .corpus = corpus,
        .key = key,
        .with_key = keys->when_stopping};
    /* An empty cause makes record_load ignore a key. Later keys are ignored while this one is
     * tried. */
    for (size_t later = key + 1; later < OPTIONAL_KEYS; later++)
        run.with_key.cause[later] = "";
    run.without_key = run.with_key;
    run.without_key.cause[key] = "";
    const navpack_status status = try_records(&run, keys, error);
    buffer_free(&run.members);
    buffer_free(&run.first_members);
    arena_free(&run.memory);
    return status;
}
