#include "dataset/agreement.h"

static bool same_digest(const digest *a, const digest *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* How a part differs from the first part. Both messages speak of that part as "it". */
typedef struct differences {
    navpack_error problems;
    navpack_error options; /* the build options that would mend some of them */
} differences;

/* Returns the message to which the caller appends one more problem. */
static navpack_error *next_problem(differences *diff)
{
    if (*diff->problems.message)
        error_append(&diff->problems, "; ");
    return &diff->problems;
}

static void compare_tokens(const dataset *first, const dataset *part, bool words_agree,
                           differences *diff)
{
    const tokenizer *wanted = &first->settings->tokenizer, *found = &part->settings->tokenizer;
    if (found->kind == wanted->kind && found->cased == wanted->cased &&
        found->padding_id == wanted->padding_id && found->compat == wanted->compat &&
        found->special_tokens == wanted->special_tokens && words_agree)
        return;
    error_append(next_problem(diff), "its token ids mean other words (--like keeps a pack's ids, "
                                     "and adds new words after them)");
    error_append(&diff->options, " --vocab %s --tokenizer %s", first->name,
                 tokenizer_names[wanted->kind]);
    if (wanted->kind == TOKENIZER_GIVEN)
        error_append(&diff->options, " --pad-id %d", wanted->padding_id);
    const struct {
        const char *flag;
        bool wanted, found;
    } flags[] = {
        {"--cased", wanted->cased, found->cased},
        {"--compat", wanted->compat, found->compat},
        {"--no-special-tokens", wanted->kind == TOKENIZER_WORDPIECE && !wanted->special_tokens,
         found->kind == TOKENIZER_WORDPIECE && !found->special_tokens},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].wanted)
            error_append(&diff->options, " %s", flags[i].flag);
        else if (flags[i].found)
            error_append(next_problem(diff), "it must be built without %s", flags[i].flag);
    }
}

static void compare_canvas(const pack_settings *wanted, const pack_settings *found,
                           differences *diff)
{
    if (found->mask.size != wanted->mask.size) {
        error_append(next_problem(diff), "its image size is %d", found->mask.size);
        error_append(&diff->options, " --image-size %d", wanted->mask.size);
    }
    if (found->channels != wanted->channels) {
        error_append(next_problem(diff), "its maps have %d channels", found->channels);
        error_append(&diff->options, " --channels %d", wanted->channels);
    }
    if (found->fit != wanted->fit) {
        error_append(next_problem(diff), "its maps have the fit %s", MAP_FIT_NAMES[found->fit]);
        error_append(&diff->options, " --fit %s", MAP_FIT_NAMES[wanted->fit]);
    }
}

static void add_missing_field(const char *name, bool part_has_it, differences *diff)
{
    error_append(next_problem(diff), "it %s \"%s\", which all parts must have or none",
                 part_has_it ? "alone has" : "lacks", name);
}

static void compare_standard_fields(const schema *wanted, const schema *found, differences *diff)
{
    /* These fields come with the instruction or the path, and would only repeat its problem. */
    static const bool derived[STANDARD_FIELDS] = {
        [FIELD_COMMAND] = true, [FIELD_TOKEN_IDS] = true, [FIELD_MASK_RUNS] = true,
        [FIELD_START] = true,   [FIELD_GOAL] = true,      [FIELD_TRANSFORM] = true,
        [FIELD_HEADING] = true, [FIELD_HAS_PATH] = true};
    bool differs = false;
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        const field *column = &standard_fields[id];
        const char *key = column->record_key  ? column->record_key
                          : column->batch_key ? column->batch_key
                                              : column->name;
        const bool matters = column->traits & TRAIT_BATCHED || id == FIELD_PATH;
        if (matters && schema_can_read(wanted, id) != schema_can_read(found, id) &&
            !(derived[id] && differs)) {
            add_missing_field(key, schema_can_read(found, id), diff);
            differs = true;
        }
    }
    if (found->layer_count != wanted->layer_count ||
        memcmp(found->layers, wanted->layers, found->layer_count * sizeof *found->layers) != 0)
        error_append(next_problem(diff), "its layers have other names, types or shapes");
}

/* Step fields and arrays. */
static void compare_own_fields(const schema *wanted, const schema *found, differences *diff)
{
    size_t match;
    for (size_t id = STANDARD_FIELDS; id < wanted->count; id++) {
        const field *column = &wanted->fields[id];
        if (!schema_find(found, column->name, &match)) {
            add_missing_field(column->name, false, diff);
        } else if (!field_same_form(column, &found->fields[match])) {
            error_append(next_problem(diff), "its \"%s\" is ", column->name);
            field_describe(&found->fields[match], &diff->problems);
            error_append(&diff->problems, "; make that ");
            field_describe(column, &diff->problems);
        }
    }
    for (size_t id = STANDARD_FIELDS; id < found->count; id++) {
        if (!schema_find(wanted, found->fields[id].name, &match))
            add_missing_field(found->fields[id].name, true, diff);
    }
}

static bool both_have(const dataset *a, const dataset *b, field_id id)
{
    return schema_has(a->schema, id) && schema_has(b->schema, id);
}

static bool has_canvas(const schema *columns)
{
    return schema_has(columns, FIELD_MAP) || schema_has(columns, FIELD_PATH) ||
           columns->layer_count > 0;
}

/* The error names every difference, so that one rebuild mends them all. */
static navpack_status check_part(const dataset *first, const dataset *part, bool words_agree,
                                 navpack_error *error)
{
    differences diff = {0};
    if (both_have(first, part, FIELD_TOKEN_IDS))
        compare_tokens(first, part, words_agree, &diff);
    if (has_canvas(first->schema) && has_canvas(part->schema))
        compare_canvas(first->settings, part->settings, &diff);
    compare_standard_fields(first->schema, part->schema, &diff);
    if (schema_lacks_masks(first->schema) != schema_lacks_masks(part->schema))
        error_append(next_problem(&diff), "build both with --no-maps, or neither");
    compare_own_fields(first->schema, part->schema, &diff);
    if (!*diff.problems.message)
        return NAVPACK_OK;
    return FAIL_USAGE(error, "%s%s%s", diff.problems.message,
                      *diff.options.message ? "; build it with" : "", diff.options.message);
}

/* Sets `*agree` if one of two vocabularies starts with all of the other. If so, `*wordiest` becomes
 * the dataset with the longer one. An empty vocabulary agrees with no other, since a pack that has
 * only unknown words is a mistake. */
static navpack_status compare_words(const dataset **wordiest, const dataset *part, bool *agree,
                                    navpack_error *error)
{
    *agree = same_digest(&(*wordiest)->words, &part->words);
    if (*agree)
        return NAVPACK_OK;
    vocabulary known = {0}, found = {0};
    navpack_status status = dataset_read_vocabulary(*wordiest, &known, error);
    if (status == NAVPACK_OK)
        status = dataset_read_vocabulary(part, &found, error);
    const size_t shared = MIN(vocabulary_size(&known), vocabulary_size(&found));
    *agree = shared > 0;
    for (size_t i = 0; *agree && i < shared; i++)
        *agree = strcmp(vocabulary_at(&known, i)->word, vocabulary_at(&found, i)->word) == 0;
    if (*agree && vocabulary_size(&found) > shared)
        *wordiest = part;
    vocabulary_free(&known);
    vocabulary_free(&found);
    return status;
}

navpack_status agreement_reach(dataset *const *parts, size_t count, schema *columns,
                               pack_settings *settings, const dataset **wordiest,
                               navpack_error *error)
{
    *wordiest = parts[0];
    *columns = *parts[0]->schema;
    *settings = *parts[0]->settings;
    for (size_t i = 1; i < count; i++) {
        bool words_agree;
        TRY(compare_words(wordiest, parts[i], &words_agree, error));
        const dataset *other = words_agree ? parts[0] : *wordiest;
        TRY_AT(check_part(other, parts[i], words_agree, error), error, "%s cannot be mixed with %s",
               parts[i]->name, other->name);
        settings->max_len = MAX(settings->max_len, parts[i]->settings->max_len);
        settings->has_panoramas &= parts[i]->settings->has_panoramas;
        for (size_t id = 0; id < STANDARD_FIELDS; id++) {
            field *column = &columns->fields[id];
            const bool has = schema_has(parts[i]->schema, id);
            column->stored =
                column->default_cell.data ? column->stored || has : column->stored && has;
        }
    }
    return NAVPACK_OK;
}
