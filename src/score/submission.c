/* Reads predictions, matches them to samples by id, and averages their scores. An "entry" is an
 * object that holds one prediction with its id, such as {"instr_id": ID, "trajectory": STEPS}. The
 * accepted formats are a list of entries, one entry on each line, {ID: STEPS}, {ID: ENTRY}, and
 * VELMA's {"instances": {ID: ENTRY}}. */
#include "score/submission.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/json_stream.h"
#include "source/record_text.h"
#include "text/string_list.h"

#define VELMA_KEY "instances"

/* A count of ids, and the first of them, for a message. */
typedef struct tally {
    uint64_t count;
    char first[84];
} tally;

typedef struct grader {
    submission *result;
    const char *name;      /* what messages call the predictions */
    hash_map sample_slots; /* maps the id of a sample that counts to its index + 1 */
    bool *counts;          /* for each sample, whether it counts */
    bool by_instruction; /* `sample_slots` is keyed by RxR-CE's instruction ids, not episode ids */
    uint64_t entries;    /* entries with an id of their own read so far */
    tally ignored, repeated, without_object;
    json_stream in;
    arena memory; /* reset for each entry */
    navpack_error *error;
} grader;

static void tally_add(tally *ids, const char *id)
{
    if (ids->count++ == 0)
        snprintf(ids->first, sizeof ids->first, "%s", id);
}

/* Builds `sample_slots`, and resets all scores. `by_instruction` is for RxR-CE's submission format,
 * which names instructions and not episodes. */
static navpack_status index_samples(grader *state, bool by_instruction)
{
    submission *result = state->result;
    const dataset *samples = result->scorer.samples;
    hash_map_free(&state->sample_slots);
    state->by_instruction = by_instruction;
    result->count = 0;
    for (uint64_t i = 0; i < samples->length; i++) {
        scored_sample sample;
        TRY(scorer_identify(&result->scorer, i, by_instruction, &sample, state->error));
        for (metric which = 0; which < METRICS; which++)
            result->samples[i].of[which] = NAN;
        if (!(state->counts[i] = sample.counts))
            continue;
        const char *id = sample.other_id ? sample.other_id : sample.id;
        uint32_t *slot = hash_map_put(&state->sample_slots, id, strlen(id));
        if (!slot)
            return FAIL_MEMORY(state->error);
        *slot = (uint32_t)i + 1;
        result->count++;
    }
    if (result->count == 0)
        return FAIL_USAGE(
            state->error,
            "%s: the split \"%s\" has no answers, so only the corpus's authors can score it",
            samples->name, samples->split);
    return NAVPACK_OK;
}

/* Scores one prediction. If an id appears twice, the first prediction counts, as in R2R's
 * scorer. */
static navpack_status score_prediction(grader *state, const char *id, const value *steps,
                                       const value *object)
{
    const uint32_t slot = hash_map_get(&state->sample_slots, id, strlen(id));
    scores *out = slot ? &state->result->samples[slot - 1] : NULL;
    if (!out || submission_has(state->result, slot - 1)) {
        tally_add(out ? &state->repeated : &state->ignored, id);
        return NAVPACK_OK;
    }
    if (!steps)
        return FAIL_DATA(state->error,
                         "%s: the id %.80s has no steps; put them under \"trajectory\" or \"path\"",
                         state->name, id);
    state->result->scored++;
    if (!object)
        tally_add(&state->without_object, id);
    TRY_AT(scorer_score(&state->result->scorer, slot - 1, steps, object, out, state->error),
           state->error, "%s: the id %.80s", state->name, id);
    submission *result = state->result;
    return result->traces ? scorer_trace(&result->scorer, slot - 1, steps, &result->memory,
                                         &result->traces[slot - 1], state->error)
                          : NAVPACK_OK;
}

static navpack_status read_id(grader *state, const value *name, const char **id)
{
    TRY_AT(record_name(name, &state->memory, id, state->error), state->error, "%s: an id",
           state->name);
    return NAVPACK_OK;
}

static const value *id_of(const value *entry)
{
    const value *id = value_peek(entry, "instr_id");
    return id ? id : value_peek(entry, "instruction_id");
}

/* Reads the id inside an entry. If the first entry shows that this is RxR-CE's format, the samples
 * are indexed again by instruction id. */
static navpack_status read_entry_id(grader *state, const value *entry, const char **id)
{
    if (state->entries++ == 0 && state->result->scored == 0 &&
        state->result->scorer.rule == RULE_VLNCE && !value_peek(entry, "instr_id"))
        TRY(index_samples(state, true));
    return read_id(state, id_of(entry), id);
}

const value *submission_steps_of(const value *prediction)
{
    static const char *const keys[] = {"agent_pano_path", "trajectory", "path"};
    const value *steps = NULL;
    for (size_t i = 0; i < COUNT_OF(keys) && !steps; i++)
        steps = value_peek(prediction, keys[i]);
    return steps ? steps : prediction;
}

/* Scores a JSON object that holds the steps, and perhaps REVERIE's predicted object. A predicted
 * object of null counts as a wrong guess, not as a missing one. */
static navpack_status score_fields(grader *state, const char *id, const value *entry)
{
    const value *steps = submission_steps_of(entry), *object = value_find(entry, "predObjId");
    const value *duet_object = value_find(entry, "pred_objid");
    if (duet_object && (!object || object->kind == VALUE_NULL))
        object = duet_object;
    return score_prediction(state, id, steps == entry ? NULL : steps, object);
}

/* Scores one entry of a list, or one line, in the format of R2R, REVERIE or RxR. */
static navpack_status score_entry(grader *state, const value *entry)
{
    const char *id;
    if (!id_of(entry))
        return FAIL_DATA(state->error,
                         "%s: entry %" PRIu64 " has no \"instr_id\"; expected [{\"instr_id\": ID, "
                         "\"trajectory\": STEPS}], or {ID: STEPS}",
                         state->name, state->entries + 1);
    TRY(read_entry_id(state, entry, &id));
    return score_fields(state, id, entry);
}

/* Scores one member of {ID: STEPS} or {ID: ENTRY}. */
static navpack_status score_member(grader *state, const char *key, const value *member)
{
    const char *id, *entry_id;
    TRY(read_id(state, &(value){.kind = VALUE_TEXT, .text = key, .count = strlen(key)}, &id));
    if (!value_is(member, VALUE_DICT))
        return score_prediction(state, id, member, NULL);
    if (!id_of(member))
        return score_fields(state, id, member);
    TRY(read_entry_id(state, member, &entry_id));
    if (!state->by_instruction && strcmp(id, entry_id) != 0 &&
        hash_map_get(&state->sample_slots, id, strlen(id)))
        return FAIL_DATA(state->error,
                         "%s: the entry under the key %.80s has the id %.80s; make the two agree, "
                         "or give the entries as a list",
                         state->name, id, entry_id);
    return score_fields(state, entry_id, member);
}

/* Scores a parsed document in any of the formats. */
static navpack_status score_document(grader *state, const value *root)
{
    if (id_of(root))
        return score_entry(state, root);
    for (size_t i = 0; value_is(root, VALUE_LIST) && i < root->count; i++)
        TRY(score_entry(state, root->items[i]));
    if (value_is(root, VALUE_LIST))
        return NAVPACK_OK;
    if (!value_is(root, VALUE_DICT))
        return FAIL_DATA(state->error, "%s: expected a list of entries or {ID: STEPS}, found %s",
                         state->name, value_describe(root));
    const value *wrapped = value_find(root, VELMA_KEY);
    const value *by_id = value_is(wrapped, VALUE_DICT) ? wrapped : root;
    for (size_t i = 0; i < by_id->count; i += 2)
        TRY(score_member(state, by_id->items[i]->text, by_id->items[i + 1]));
    return NAVPACK_OK;
}

static navpack_status score_pieces(grader *state, const submission_request *request)
{
    span text;
    navpack_status status;
    while ((status = request->next_piece(request->context, &text, state->error)) == NAVPACK_OK) {
        const value *root;
        arena_reset(&state->memory);
        TRY_AT(json_parse(text, JSON_START, &state->memory, &root, state->error), state->error,
               "%s", state->name);
        TRY(score_document(state, root));
    }
    return status;
}

/* This function and the next two read from the stream, and return NAVPACK_END after reading all of
 * it. */
static navpack_status score_entries(grader *state)
{
    for (;; arena_reset(&state->memory)) {
        const value *entry;
        TRY(json_stream_next(&state->in, state->error));
        TRY(json_stream_parse(&state->in, &state->memory, &entry, state->error));
        TRY(score_entry(state, entry));
    }
}

static navpack_status score_members(grader *state)
{
    for (;; arena_reset(&state->memory)) {
        const char *key;
        const value *member;
        TRY(json_stream_read_key(&state->in, &state->memory, &key, state->error));
        TRY(json_stream_read_value(&state->in, &state->memory, &member, state->error));
        TRY(score_member(state, key, member));
    }
}

/* Scores VELMA's "instances". The members after it are read only to check that the file is
 * complete. */
static navpack_status score_instances(grader *state)
{
    const navpack_status status = score_members(state);
    if (status != NAVPACK_END)
        return status;
    for (;; arena_reset(&state->memory)) {
        const value *member;
        TRY(json_stream_next_key(&state->in, state->error));
        TRY(json_stream_read_value(&state->in, &state->memory, &member, state->error));
    }
}

typedef enum object_form { FORM_IDS, FORM_ENTRY, FORM_VELMA } object_form;

/* Reads the members of the file's first object until one of them reveals the format. For
 * FORM_VELMA, the stream is left at the first prediction. */
static navpack_status find_form(grader *state, object_form *form)
{
    for (*form = FORM_IDS;; arena_reset(&state->memory)) {
        const char *key;
        const value *member;
        TRY(json_stream_read_key(&state->in, &state->memory, &key, state->error));
        if (hash_map_get(&state->sample_slots, key, strlen(key)))
            return NAVPACK_OK;
        TRY((strcmp(key, VELMA_KEY) == 0 ? json_stream_enter_value : json_stream_read_value)(
            &state->in, &state->memory, &member, state->error));
        const value name = {.kind = VALUE_TEXT, .text = key, .count = strlen(key)};
        const value *pair[] = {&name, member};
        /* `member` is NULL if the stream entered VELMA's object. Otherwise, test whether this
         * member alone would give an entry its id. */
        if (!member || id_of(&(value){.kind = VALUE_DICT, .count = 2, .items = (value **)pair})) {
            *form = member ? FORM_ENTRY : FORM_VELMA;
            return NAVPACK_OK;
        }
    }
}

/* Scores a file. Every format is streamed, so only one prediction is in memory at a time. */
static navpack_status score_file(grader *state)
{
    object_form form = FORM_ENTRY;
    TRY(json_stream_open(&state->in, state->name, state->error));
    if (state->in.state == JSON_STREAM_ARRAY)
        return score_entries(state);
    if (json_stream_enter_object(&state->in)) {
        const navpack_status status = find_form(state, &form);
        if (status < 0)
            return status;
    }
    if (form == FORM_VELMA)
        return score_instances(state);
    json_stream_close(&state->in);
    TRY(json_stream_open(&state->in, state->name, state->error));
    return form == FORM_IDS && json_stream_enter_object(&state->in) ? score_members(state)
                                                                    : score_entries(state);
}

static void warn(grader *state, const tally *ids, const char *what)
{
    navpack_error line;
    error_format(&line, NAVPACK_OK, "%s: ignored %s: %" PRIu64 ", first %s", state->name, what,
                 ids->count, ids->first);
    if (ids->count > 0)
        string_list_add(&state->result->warnings, span_of(line.message));
}

/* Fails if a sample that counts has no prediction. VLN-DUET's rule only warns of that. A partial
 * request fails only if none has a prediction. */
static navpack_status check_complete(grader *state, bool partial)
{
    submission *result = state->result;
    tally missing = {0};
    for (uint64_t i = 0; i < result->scorer.samples->length; i++) {
        scored_sample sample;
        if (!state->counts[i] || submission_has(result, i))
            continue;
        TRY(scorer_identify(&result->scorer, i, false, &sample, state->error));
        tally_add(&missing, sample.id);
    }
    const bool is_allowed = result->scored > 0 && (partial || result->scorer.as_duet);
    result->is_partial = partial || missing.count > 0;
    if (is_allowed && !partial)
        warn(state, &missing, "ids without a prediction, as VLN-DUET does");
    if (missing.count == 0 || is_allowed)
        return NAVPACK_OK;
    error_format(
        state->error, NAVPACK_ERROR_DATA,
        "%s: %" PRIu64 " of the %" PRIu64 " ids of \"%s\" are missing, first %s%s", state->name,
        missing.count, result->count, result->scorer.samples->split, missing.first,
        result->scored > 0 ? "; every one needs a prediction, or --partial scores the rest" : "");
    if (state->ignored.count > result->scored)
        error_append(state->error,
                     ". The predictions have %" PRIu64 " other ids, such as %s, so check the split",
                     state->ignored.count, state->ignored.first);
    return NAVPACK_ERROR_DATA;
}

/* Sets the means, over the samples that have a prediction. */
static navpack_status take_means(submission *result, bool with_baseline, navpack_error *error)
{
    for (uint64_t i = 0; i < result->scorer.samples->length; i++) {
        scores stopped = {0};
        if (!submission_has(result, i))
            continue;
        if (with_baseline)
            TRY(scorer_score(&result->scorer, i, NULL, NULL, &stopped, error));
        for (metric which = 0; which < METRICS; which++) {
            result->means.of[which] += result->samples[i].of[which];
            result->baseline.of[which] += stopped.of[which];
        }
    }
    for (metric which = 0; which < METRICS; which++) {
        result->means.of[which] /= (double)result->scored;
        result->baseline.of[which] /= (double)result->scored;
    }
    return NAVPACK_OK;
}

static navpack_status score_split(grader *state, const submission_request *request)
{
    submission *result = state->result;
    TRY(scorer_open(&result->scorer, request->pack, request->split, request->options,
                    state->error));
    state->counts = calloc(result->scorer.samples->length, sizeof *state->counts);
    result->samples = calloc(result->scorer.samples->length, sizeof *result->samples);
    if (request->with_traces)
        result->traces = ARENA_NEW(&result->memory, walk_trace, result->scorer.samples->length);
    if (!state->counts || !result->samples || (request->with_traces && !result->traces))
        return FAIL_MEMORY(state->error);
    TRY(index_samples(state, false));
    const navpack_status status = request->path ? score_file(state) : score_pieces(state, request);
    if (status != NAVPACK_END)
        return status;
    TRY(check_complete(state, request->partial));
    TRY(take_means(result, request->with_baseline, state->error));
    if (*result->scorer.warning.message)
        string_list_add(&result->warnings, span_of(result->scorer.warning.message));
    warn(state, &state->ignored,
         "ids that are not in the split, or that its scorer does not count");
    warn(state, &state->repeated, "predictions for an id that already had one");
    const route_rule rule = result->scorer.rule;
    if ((rule == RULE_REVERIE || rule == RULE_REVERIE_WITHOUT_OBJECTS) &&
        state->without_object.count < state->result->scored)
        warn(state, &state->without_object,
             "rgs and rgspl, which need a \"predObjId\" (or null) in every prediction; predictions "
             "without one");
    return buffer_status(&result->warnings, state->error);
}

navpack_status submission_score(submission *out, const submission_request *request,
                                navpack_error *error)
{
    grader state = {out, request->path ? request->path : "the predictions", .error = error};
    *out = (submission){0};
    const navpack_status status = score_split(&state, request);
    json_stream_close(&state.in);
    hash_map_free(&state.sample_slots);
    arena_free(&state.memory);
    free(state.counts);
    return status;
}

void submission_free(submission *result)
{
    scorer_close(&result->scorer);
    buffer_free(&result->warnings);
    free(result->samples);
    arena_free(&result->memory);
}
