#include "dataset/agreement.h"

static bool same_digest(const digest *a, const digest *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* In all of these, errors speak of `part` as "it". */

static navpack_status check_tokens(const dataset *first, const dataset *part, navpack_error *error)
{
    const tokenizer *wanted = &first->settings->tokenizer, *found = &part->settings->tokenizer;
    if (found->kind == wanted->kind && found->cased == wanted->cased &&
        found->compat == wanted->compat && found->special_tokens == wanted->special_tokens &&
        same_digest(&first->words, &part->words))
        return NAVPACK_OK;
    return FAIL_USAGE(
        error, "its token ids mean other words; build it with --vocab %s --tokenizer %s%s%s%s",
        first->name, tokenizer_names[wanted->kind], wanted->cased ? " --cased" : "",
        wanted->compat ? " --compat" : "",
        wanted->kind == TOKENIZER_WORDPIECE && !wanted->special_tokens ? " --no-special-tokens"
                                                                       : "");
}

static navpack_status check_canvas(const pack_settings *wanted, const pack_settings *found,
                                   navpack_error *error)
{
    if (found->mask.size != wanted->mask.size)
        return FAIL_USAGE(error, "its image size is %d; build it with --image-size %d",
                          found->mask.size, wanted->mask.size);
    if (found->channels != wanted->channels)
        return FAIL_USAGE(error, "its maps have %d channels; build it with --channels %d",
                          found->channels, wanted->channels);
    if (found->fit != wanted->fit)
        return FAIL_USAGE(error, "its maps are fitted otherwise; build it with --fit %s",
                          MAP_FIT_NAMES[wanted->fit]);
    return NAVPACK_OK;
}

static navpack_status fail_field(const char *name, bool has, navpack_error *error)
{
    return FAIL_USAGE(error, "it %s \"%s\"; give that to all parts or to none",
                      has ? "alone has" : "lacks", name);
}

static navpack_status check_standard_fields(const schema *wanted, const schema *found,
                                            navpack_error *error)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        const field *column = &standard_fields[id];
        const char *key = column->record_key  ? column->record_key
                          : column->batch_key ? column->batch_key
                                              : column->name;
        if (column->traits & TRAIT_BATCHED && schema_offers(wanted, id) != schema_offers(found, id))
            return fail_field(key, schema_offers(found, id), error);
    }
    if (found->layer_count != wanted->layer_count ||
        memcmp(found->layers, wanted->layers, found->layer_count * sizeof *found->layers) != 0)
        return FAIL_USAGE(error,
                          "its layers have other names, types or shapes; give all parts the same");
    return NAVPACK_OK;
}

/* Both lists are in order of name, so the lesser of two names is the one that the other lacks. */
static navpack_status check_own_fields(const schema *wanted, const schema *found,
                                       navpack_error *error)
{
    for (size_t id = STANDARD_FIELDS; id < MAX(wanted->count, found->count); id++) {
        const field *a = &wanted->fields[id], *b = &found->fields[id];
        const int order = id >= found->count    ? 1
                          : id >= wanted->count ? -1
                                                : strcmp(b->name, a->name);
        if (order != 0)
            return fail_field((order < 0 ? b : a)->name, order < 0, error);
        if (field_same_form(a, b))
            continue;
        error_format(error, NAVPACK_ERROR_USAGE, "its \"%s\" is ", b->name);
        field_describe(b, error);
        error_append(error, "; make that ");
        field_describe(a, error);
        return NAVPACK_ERROR_USAGE;
    }
    return NAVPACK_OK;
}

static navpack_status check_part(const dataset *first, const dataset *part, navpack_error *error)
{
    TRY(check_standard_fields(first->schema, part->schema, error));
    TRY(check_own_fields(first->schema, part->schema, error));
    if (schema_has(first->schema, FIELD_TOKEN_IDS))
        TRY(check_tokens(first, part, error));
    if (schema_has(first->schema, FIELD_NODES) && schema_has(part->schema, FIELD_NODES) &&
        !same_digest(&first->nodes, &part->nodes))
        return FAIL_USAGE(error,
                          "its nodes are of another graph; build both with the same --graphs");
    const bool has_canvas = schema_has(first->schema, FIELD_MAP) ||
                            schema_has(first->schema, FIELD_PATH) || first->schema->layer_count > 0;
    return has_canvas ? check_canvas(first->settings, part->settings, error) : NAVPACK_OK;
}

navpack_status agreement_reach(dataset *const *parts, size_t count, schema *columns,
                               pack_settings *settings, navpack_error *error)
{
    *columns = *parts[0]->schema;
    *settings = *parts[0]->settings;
    for (size_t i = 1; i < count; i++) {
        TRY_AT(check_part(parts[0], parts[i], error), error, "%s cannot be mixed with %s",
               parts[i]->name, parts[0]->name);
        settings->max_len = MAX(settings->max_len, parts[i]->settings->max_len);
        for (size_t id = 0; id < STANDARD_FIELDS; id++) {
            field *column = &columns->fields[id];
            const bool has = schema_has(parts[i]->schema, id);
            column->stored =
                column->default_cell.data ? column->stored || has : column->stored && has;
        }
    }
    return NAVPACK_OK;
}
