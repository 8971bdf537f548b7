#include "score/submission.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/json_stream.h"
#include "source/record_text.h"
#include "text/string_list.h"

#define VELMA_KEY "instances"

/* How many of something, and the first. */
typedef struct tally {
    uint64_t count;
    char first[84];
} tally;

typedef struct marker {
    submission *result;
    const char *name; /* of the predictions, for messages */
    hash_map places;  /* of a sample that counts, by its id, plus 1 */
    bool *counts;
    bool by_instruction;      /* `places` has RxR-CE's instruction ids, and not its episodes' */
    uint64_t entries, marked; /* so far: entries of a list, and predictions of any form */
    tally ignored, repeated, without_object;
    json_stream in;
    arena memory; /* for one entry */
    navpack_error *error;
} marker;

static void note(tally *some, const char *id)
{
    if (some->count++ == 0)
        snprintf(some->first, sizeof some->first, "%s", id);
}

static bool is_scored(const scores *sample)
{
    return !isnan(sample->of[METRIC_LENGTH]);
}

/* `by_instruction` is for RxR-CE's own form, which does not name episodes. */
static navpack_status index_samples(marker *self, bool by_instruction)
{
    submission *result = self->result;
    const dataset *samples = result->judge.samples;
    hash_map_free(&self->places);
    self->by_instruction = by_instruction;
    result->count = 0;
    for (uint64_t i = 0; i < samples->length; i++) {
        scored_sample sample;
        TRY(scorer_identify(&result->judge, i, by_instruction, &sample, self->error));
        for (metric which = 0; which < METRICS; which++)
            result->samples[i].of[which] = NAN;
        if (!(self->counts[i] = sample.counts))
            continue;
        const char *id = sample.other_id ? sample.other_id : sample.id;
        uint32_t *place = hash_map_put(&self->places, id, strlen(id));
        if (!place)
            return FAIL_MEMORY(self->error);
        *place = (uint32_t)i + 1;
        result->count++;
    }
    if (result->count == 0)
        return FAIL_USAGE(self->error,
                          "%s: the split \"%s\" has no answers, so only its makers can score it",
                          samples->name, samples->split);
    return NAVPACK_OK;
}

/* Of an id that comes twice the first counts, as in R2R's scorer. */
static navpack_status mark(marker *self, const char *id, const value *steps, const value *object)
{
    const uint32_t place = hash_map_get(&self->places, id, strlen(id));
    scores *out = place ? &self->result->samples[place - 1] : NULL;
    if (!out || is_scored(out)) {
        note(out ? &self->repeated : &self->ignored, id);
        return NAVPACK_OK;
    }
    if (!steps)
        return FAIL_DATA(self->error,
                         "%s: the id %.80s has no steps; put them under \"trajectory\" or \"path\"",
                         self->name, id);
    self->marked++;
    if (!object)
        note(&self->without_object, id);
    TRY_AT(scorer_score(&self->result->judge, place - 1, steps, object, out, self->error),
           self->error, "%s: the id %.80s", self->name, id);
    return NAVPACK_OK;
}

static navpack_status read_id(marker *self, const value *name, const char **id)
{
    TRY_AT(record_name(name, &self->memory, id, self->error), self->error, "%s: an id", self->name);
    return NAVPACK_OK;
}

static const value *id_of(const value *entry)
{
    const value *id = value_peek(entry, "instr_id");
    return id ? id : value_peek(entry, "instruction_id");
}

/* The id that an entry has within it. RxR-CE's entries name instructions, and not episodes. */
static navpack_status read_own_id(marker *self, const value *entry, const char **id)
{
    if (self->entries++ == 0 && self->marked == 0 && self->result->judge.rule == RULE_VLNCE &&
        !value_peek(entry, "instr_id"))
        TRY(index_samples(self, true));
    return read_id(self, id_of(entry), id);
}

/* An object that holds the steps, and perhaps REVERIE's object. A null object is a wrong guess. */
static navpack_status mark_fields(marker *self, const char *id, const value *entry)
{
    static const char *const keys[] = {"agent_pano_path", "trajectory", "path"};
    const value *steps = NULL, *object = value_find(entry, "predObjId");
    const value *duets = value_find(entry, "pred_objid");
    for (size_t i = 0; i < COUNT_OF(keys) && !steps; i++)
        steps = value_peek(entry, keys[i]);
    if (duets && (!object || object->kind == VALUE_NULL))
        object = duets;
    return mark(self, id, steps, object);
}

/* An entry of a list or a line, in R2R's, REVERIE's or RxR's form. */
static navpack_status mark_entry(marker *self, const value *entry)
{
    const char *id;
    if (!id_of(entry))
        return FAIL_DATA(self->error,
                         "%s: entry %" PRIu64 " has no \"instr_id\"; expected [{\"instr_id\": ID, "
                         "\"trajectory\": STEPS}], or {ID: STEPS}",
                         self->name, self->entries + 1);
    TRY(read_own_id(self, entry, &id));
    return mark_fields(self, id, entry);
}

/* A member of {ID: STEPS} or of {ID: ENTRY}. */
static navpack_status mark_member(marker *self, const char *key, const value *member)
{
    const char *id, *own;
    TRY(read_id(self, &(value){.kind = VALUE_TEXT, .text = key, .count = strlen(key)}, &id));
    if (!value_is(member, VALUE_DICT))
        return mark(self, id, member, NULL);
    if (!id_of(member))
        return mark_fields(self, id, member);
    TRY(read_own_id(self, member, &own));
    if (!self->by_instruction && strcmp(id, own) != 0 &&
        hash_map_get(&self->places, id, strlen(id)))
        return FAIL_DATA(self->error,
                         "%s: the entry under the key %.80s has the id %.80s; make the two agree, "
                         "or give the entries as a list",
                         self->name, id, own);
    return mark_fields(self, own, member);
}

static navpack_status mark_document(marker *self, const value *root)
{
    if (id_of(root))
        return mark_entry(self, root);
    for (size_t i = 0; value_is(root, VALUE_LIST) && i < root->count; i++)
        TRY(mark_entry(self, root->items[i]));
    if (value_is(root, VALUE_LIST))
        return NAVPACK_OK;
    if (!value_is(root, VALUE_DICT))
        return FAIL_DATA(self->error, "%s: expected a list of entries or {ID: STEPS}, found %s",
                         self->name, value_describe(root));
    const value *wrapped = value_find(root, VELMA_KEY);
    const value *all = value_is(wrapped, VALUE_DICT) ? wrapped : root;
    for (size_t i = 0; i < all->count; i += 2)
        TRY(mark_member(self, all->items[i]->text, all->items[i + 1]));
    return NAVPACK_OK;
}

static navpack_status mark_pieces(marker *self, const submission_request *request)
{
    span text;
    navpack_status status;
    while ((status = request->next_piece(request->context, &text, self->error)) == NAVPACK_OK) {
        const value *root;
        arena_reset(&self->memory);
        TRY_AT(json_parse(text, JSON_START, &self->memory, &root, self->error), self->error, "%s",
               self->name);
        TRY(mark_document(self, root));
    }
    return status;
}

/* This and the next two return NAVPACK_END once they have read everything. */
static navpack_status mark_entries(marker *self)
{
    for (;; arena_reset(&self->memory)) {
        const value *entry;
        TRY(json_stream_next(&self->in, self->error));
        TRY(json_stream_parse(&self->in, &self->memory, &entry, self->error));
        TRY(mark_entry(self, entry));
    }
}

static navpack_status mark_members(marker *self)
{
    for (;; arena_reset(&self->memory)) {
        const char *key;
        const value *member;
        TRY(json_stream_read_key(&self->in, &self->memory, &key, self->error));
        TRY(json_stream_read_value(&self->in, &self->memory, &member, self->error));
        TRY(mark_member(self, key, member));
    }
}

/* The members after VELMA's walks are read only to see that the file is complete. */
static navpack_status mark_instances(marker *self)
{
    const navpack_status status = mark_members(self);
    if (status != NAVPACK_END)
        return status;
    for (;; arena_reset(&self->memory)) {
        const value *member;
        TRY(json_stream_next_key(&self->in, self->error));
        TRY(json_stream_read_value(&self->in, &self->memory, &member, self->error));
    }
}

typedef enum object_form { FORM_IDS, FORM_ENTRY, FORM_VELMA } object_form;

/* Reads the members of a file's first object until one shows its form. For FORM_VELMA, the stream
 * is left at the first walk. */
static navpack_status find_form(marker *self, object_form *form)
{
    for (*form = FORM_IDS;; arena_reset(&self->memory)) {
        const char *key;
        const value *member;
        TRY(json_stream_read_key(&self->in, &self->memory, &key, self->error));
        if (hash_map_get(&self->places, key, strlen(key)))
            return NAVPACK_OK;
        TRY((strcmp(key, VELMA_KEY) == 0 ? json_stream_enter_value : json_stream_read_value)(
            &self->in, &self->memory, &member, self->error));
        const value name = {.kind = VALUE_TEXT, .text = key, .count = strlen(key)};
        const value *pair[] = {&name, member};
        if (!member || id_of(&(value){.kind = VALUE_DICT, .count = 2, .items = (value **)pair})) {
            *form = member ? FORM_ENTRY : FORM_VELMA;
            return NAVPACK_OK;
        }
    }
}

/* Every form is streamed, so that memory holds one walk at a time. */
static navpack_status mark_file(marker *self)
{
    object_form form = FORM_ENTRY;
    TRY(json_stream_open(&self->in, self->name, self->error));
    if (self->in.state == JSON_STREAM_ARRAY)
        return mark_entries(self);
    if (json_stream_enter_object(&self->in)) {
        const navpack_status status = find_form(self, &form);
        if (status < 0)
            return status;
    }
    if (form == FORM_VELMA)
        return mark_instances(self);
    json_stream_close(&self->in);
    TRY(json_stream_open(&self->in, self->name, self->error));
    return form == FORM_IDS && json_stream_enter_object(&self->in) ? mark_members(self)
                                                                   : mark_entries(self);
}

static navpack_status check_complete(marker *self)
{
    submission *result = self->result;
    tally missing = {0};
    for (uint64_t i = 0; i < result->judge.samples->length; i++) {
        scored_sample sample;
        if (!self->counts[i] || is_scored(&result->samples[i]))
            continue;
        TRY(scorer_identify(&result->judge, i, false, &sample, self->error));
        note(&missing, sample.id);
    }
    if (missing.count == 0)
        return NAVPACK_OK;
    error_format(self->error, NAVPACK_ERROR_DATA,
                 "%s: %" PRIu64 " of the %" PRIu64
                 " ids of \"%s\" are missing, first %s; every one needs a prediction",
                 self->name, missing.count, result->count, result->judge.samples->split,
                 missing.first);
    if (self->ignored.count > 0)
        error_append(self->error, ". It has %" PRIu64 " others, such as %s, so check the split",
                     self->ignored.count, self->ignored.first);
    return NAVPACK_ERROR_DATA;
}

static void warn(marker *self, const tally *some, const char *what)
{
    navpack_error line;
    error_format(&line, NAVPACK_OK, "%s: passed over %s: %" PRIu64 ", first %s", self->name, what,
                 some->count, some->first);
    if (some->count > 0)
        string_list_add(&self->result->warnings, span_of(line.message));
}

static navpack_status mark_all(marker *self, const submission_request *request)
{
    submission *result = self->result;
    TRY(scorer_open(&result->judge, request->pack, request->split, request->radius, self->error));
    self->counts = calloc(result->judge.samples->length, sizeof *self->counts);
    result->samples = calloc(result->judge.samples->length, sizeof *result->samples);
    if (!self->counts || !result->samples)
        return FAIL_MEMORY(self->error);
    TRY(index_samples(self, false));
    const navpack_status status = request->path ? mark_file(self) : mark_pieces(self, request);
    if (status != NAVPACK_END)
        return status;
    TRY(check_complete(self));
    for (metric which = 0; which < METRICS; which++) {
        for (uint64_t i = 0; i < result->judge.samples->length; i++)
            result->means.of[which] += self->counts[i] ? result->samples[i].of[which] : 0;
        result->means.of[which] /= (double)result->count;
    }
    if (*result->judge.warning.message)
        string_list_add(&result->warnings, span_of(result->judge.warning.message));
    warn(self, &self->ignored, "ids that are not in the split, or that its scorer does not count");
    warn(self, &self->repeated, "predictions for an id that already had one");
    const route_rule rule = result->judge.rule;
    if ((rule == RULE_REVERIE || rule == RULE_REVERIE_WITHOUT_OBJECTS) &&
        self->without_object.count < self->marked)
        warn(self, &self->without_object,
             "rgs and rgspl, which need a \"predObjId\" (or null) in every prediction; those "
             "without one");
    return buffer_status(&result->warnings, self->error);
}

navpack_status submission_score(submission *out, const submission_request *request,
                                navpack_error *error)
{
    marker self = {out, request->path ? request->path : "the predictions", .error = error};
    *out = (submission){0};
    const navpack_status status = mark_all(&self, request);
    json_stream_close(&self.in);
    hash_map_free(&self.places);
    arena_free(&self.memory);
    free(self.counts);
    return status;
}

void submission_free(submission *result)
{
    scorer_close(&result->judge);
    buffer_free(&result->warnings);
    free(result->samples);
}
