#include "score/submission.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/json_stream.h"
#include "source/record_text.h"
#include "text/words.h"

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
    tally ignored, repeated;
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
static navpack_status mark(marker *self, const value *name, const value *steps, const value *object)
{
    const char *id;
    TRY_AT(record_name(name, &self->memory, &id, self->error), self->error, "%s: an id",
           self->name);
    const uint32_t place = hash_map_get(&self->places, id, strlen(id));
    scores *out = place ? &self->result->samples[place - 1] : NULL;
    if (!out || is_scored(out)) {
        note(out ? &self->repeated : &self->ignored, id);
        return NAVPACK_OK;
    }
    TRY_AT(scorer_judge(&self->result->judge, place - 1, steps, object, out, self->error),
           self->error, "%s: the id %.80s", self->name, id);
    return NAVPACK_OK;
}

static const value *id_of(const value *entry)
{
    const value *id = value_peek(entry, "instr_id");
    return id ? id : value_peek(entry, "instruction_id");
}

/* An entry of R2R's, REVERIE's or RxR's form. */
static navpack_status mark_entry(marker *self, const value *entry, uint64_t number)
{
    const value *steps = value_peek(entry, "trajectory"), *object = value_find(entry, "predObjId");
    if (!id_of(entry))
        return FAIL_DATA(self->error,
                         "%s: entry %" PRIu64 " has no \"instr_id\"; expected [{\"instr_id\": ID, "
                         "\"trajectory\": STEPS}], or {ID: STEPS}",
                         self->name, number);
    if (number == 1 && self->result->judge.rule == RULE_VLNCE && !value_peek(entry, "instr_id"))
        TRY(index_samples(self, true));
    return mark(self, id_of(entry), steps ? steps : value_peek(entry, "path"), object);
}

static navpack_status mark_document(marker *self, const value *root)
{
    if (id_of(root))
        return mark_entry(self, root, 1);
    for (size_t i = 0; value_is(root, VALUE_LIST) && i < root->count; i++)
        TRY(mark_entry(self, root->items[i], i + 1));
    if (value_is(root, VALUE_LIST))
        return NAVPACK_OK;
    TRY_AT(value_expect(root, VALUE_DICT, self->error), self->error, "%s", self->name);
    /* This is VELMA's form. */
    const bool wrapped = value_is(value_find(root, "instances"), VALUE_DICT);
    const value *all = wrapped ? value_find(root, "instances") : root;
    for (size_t i = 0; i < all->count; i += 2)
        TRY(mark(self, all->items[i],
                 wrapped ? value_find(all->items[i + 1], "agent_pano_path") : all->items[i + 1],
                 NULL));
    return NAVPACK_OK;
}

static navpack_status parse_entry(marker *self, const value **out, navpack_error *error)
{
    TRY_AT(json_parse(buffer_span(&self->in.entry), self->in.start, &self->memory, out, error),
           error, "%s", self->name);
    return NAVPACK_OK;
}

static navpack_status next_entry(marker *self, const value **entry, navpack_error *error)
{
    arena_reset(&self->memory);
    TRY(json_stream_next(&self->in, error));
    return parse_entry(self, entry, error);
}

static navpack_status next_key(marker *self, const value **key, navpack_error *error)
{
    arena_reset(&self->memory);
    TRY(json_stream_next_key(&self->in, error));
    return parse_entry(self, key, error);
}

/* Enters the file's object, if it is one whose first key is an id that counts. */
static bool enter_ids(marker *self, const value **key)
{
    return json_stream_enter_object(&self->in) && next_key(self, key, NULL) == NAVPACK_OK &&
           value_is(*key, VALUE_TEXT) && hash_map_get(&self->places, (*key)->text, (*key)->count);
}

static navpack_status mark_members(marker *self, const value *key)
{
    navpack_status status = NAVPACK_OK;
    for (; status == NAVPACK_OK; status = next_key(self, &key, self->error)) {
        const value *steps;
        TRY(json_stream_whole_value(&self->in, self->error));
        TRY(parse_entry(self, &steps, self->error));
        TRY(mark(self, key, steps, NULL));
    }
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

/* The usual forms are streamed: an object of ids, an array of entries, or a line for each. */
static navpack_status mark_file(marker *self)
{
    const value *entry;
    TRY(json_stream_open(&self->in, self->name, self->error));
    if (enter_ids(self, &entry))
        return mark_members(self, entry);
    json_stream_close(&self->in);
    TRY(json_stream_open(&self->in, self->name, self->error));
    const bool is_array = self->in.state == JSON_STREAM_ARRAY;
    navpack_status status = next_entry(self, &entry, self->error);
    if (!is_array && (status != NAVPACK_OK || !id_of(entry))) {
        TRY(json_read_file(self->name, &self->memory, &entry, self->error));
        return mark_document(self, entry);
    }
    for (; status == NAVPACK_OK; status = next_entry(self, &entry, self->error))
        TRY(mark_entry(self, entry, self->in.count));
    return status == NAVPACK_END ? NAVPACK_OK : status;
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
        words_add(&self->result->warnings, span_of(line.message));
}

static navpack_status mark_all(marker *self, const submission_request *request)
{
    submission *result = self->result;
    const value *root;
    TRY(scorer_open(&result->judge, request->pack, request->split, request->radius, self->error));
    self->counts = calloc(result->judge.samples->length, sizeof *self->counts);
    result->samples = calloc(result->judge.samples->length, sizeof *result->samples);
    if (!self->counts || !result->samples)
        return FAIL_MEMORY(self->error);
    TRY(index_samples(self, false));
    if (request->path) {
        TRY(mark_file(self));
    } else {
        TRY_AT(json_parse(request->text, JSON_START, &self->memory, &root, self->error),
               self->error, "%s", self->name);
        TRY(mark_document(self, root));
    }
    TRY(check_complete(self));
    for (metric which = 0; which < METRICS; which++) {
        for (uint64_t i = 0; i < result->judge.samples->length; i++)
            result->means.of[which] += self->counts[i] ? result->samples[i].of[which] : 0;
        result->means.of[which] /= (double)result->count;
    }
    warn(self, &self->ignored, "ids that are not in the split, or that its scorer does not count");
    warn(self, &self->repeated, "predictions for an id that already had one");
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
