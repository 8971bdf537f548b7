/* docs/reference/inputs.md lists these warnings and their thresholds. */
#include "build/warnings.h"

#include <inttypes.h>
#include <math.h>

#include "pack/split_name.h"
#include "text/string_list.h"
#include "text/unicode.h"

enum {
    CROWDED_DIVISOR = 32,     /* paths are crowded if they all fit in 1/32 of the canvas's side */
    MANY_DIVISOR = 5,         /* "many" means at least 1/5 of the samples */
    MIN_TOKENS_TO_WARN = 100, /* in a smaller split, most tokens may be unknown by accident */
};

typedef struct warning_context {
    observations *seen;
    build_run *run;
    const ingest_result *ingested;
    const char *corpus; /* the corpus's path, for messages */
    tokenized text;
    buffer scratch;
} warning_context;

static bool is_many(uint64_t part, uint64_t whole)
{
    return part > 0 && part * MANY_DIVISOR >= whole;
}

/* Warns if a split that should have samples has none, or if most of its inputs were skipped. */
static void warn_of_skips(const warning_context *context, size_t index,
                          const split_observations *seen)
{
    summary *result = context->run->result;
    const char *name = result->splits[index].name;
    const uint64_t skipped = seen->inputs - MIN(seen->kept_inputs, seen->inputs);
    const bool expected = index < STANDARD_SPLITS && (context->run->kind->expects_standard_splits ||
                                                      context->ingested->given_splits >> index & 1);
    if (result->splits[index].samples == 0 && (expected || skipped > 0))
        summary_warn(result, "the %s split is missing or has no samples, and is left empty%s%s",
                     name, skipped ? "; all its inputs were skipped, the first as " : "",
                     skipped ? seen->first_skip : "");
    else if (skipped > seen->kept_inputs)
        summary_warn(result,
                     "%s: %" PRIu64 " of the %s split's %" PRIu64
                     " inputs were skipped, the first as "
                     "%s; fix those that the pack's skipped.jsonl lists, and build again",
                     context->corpus, skipped, name, seen->inputs, seen->first_skip);
}

/* Returns a word of the vocabulary that the tokenizer can never produce, or NULL if there is none.
 * With `only_accents`, considers only words that are not in Unicode's composed form. Special
 * tokens, such as <unk> and [PAD], are ignored. */
static const char *unreachable_word(warning_context *context, bool only_accents)
{
    const build_run *run = context->run;
    for (size_t i = 0; i < vocabulary_size(&run->words) && !tokenizer_is_foreign(&run->rules);
         i++) {
        const char *word = vocabulary_at(&run->words, i)->word;
        buffer_clear(&context->scratch);
        unicode_put_composed(&context->scratch, span_of(word));
        if (*word == '<' || *word == '[' ||
            (only_accents && strcmp(buffer_text(&context->scratch), word) == 0))
            continue;
        if (tokenizer_prepare(&run->rules, span_of(word), &context->text, NULL) == NAVPACK_OK &&
            strcmp(buffer_text(&context->text.words), word) != 0)
            return word;
    }
    return NULL;
}

/* Returns the likely cause of many unknown tokens, with a remedy. */
static const char *explain_unknowns(warning_context *context)
{
    const build_run *run = context->run;
    buffer *out = &context->scratch;
    const char *word = run->words_fixed ? unreachable_word(context, false) : NULL;
    buffer_clear(out);
    if (word)
        buffer_format(out,
                      "%s has entries that no text can match, such as \"%.60s\"; it needs one "
                      "word per entry, with composed accents, in lower case unless --cased is set",
                      run->options.vocab, word);
    else if (run->words_fixed)
        buffer_format(out, "%s lacks them; check that it suits this text, --tokenizer and --cased",
                      run->options.vocab);
    else if (run->result->splits[0].samples == 0)
        buffer_put(out, "words come from the train split, and there is none; give --vocab the pack "
                        "that the model trains on, or name a split \"train\"");
    else if (run->options.min_count > 1)
        buffer_put(out, "lower --min-count");
    else
        buffer_put(out, "the train split lacks them; give --vocab a list that has them");
    return buffer_text(out);
}

/* Warns about each split's skipped inputs, and about the first split in which most tokens are
 * unknown. */
static navpack_status warn_of_splits(warning_context *context, navpack_error *error)
{
    const build_run *run = context->run;
    summary *result = run->result;
    const bool words_from_train = !run->words_fixed && result->splits[0].samples > 0;
    bool warned = false, any_unknown = false;
    for (size_t i = 0; i < result->split_count; i++) {
        const split_observations *seen =
            observations_of_split(context->seen, result->splits[i].name);
        if (!seen)
            return FAIL_MEMORY(error);
        warn_of_skips(context, i, seen);
        any_unknown |= seen->unknown_tokens > 0;
        if (warned || 2 * seen->unknown_tokens <= seen->tokens ||
            (words_from_train && i > 0 && seen->tokens < MIN_TOKENS_TO_WARN))
            continue;
        summary_warn(result, "%s: %" PRIu64 " of the %" PRIu64 " tokens in %s are unknown: %s",
                     context->corpus, seen->unknown_tokens, seen->tokens, result->splits[i].name,
                     explain_unknowns(context));
        warned = true;
    }
    const char *word =
        !warned && any_unknown && run->words_fixed ? unreachable_word(context, true) : NULL;
    if (word)
        summary_warn(result,
                     "%s: words with decomposed accents, such as \"%.60s\", match no text; "
                     "save the list in Unicode's form NFC",
                     run->options.vocab, word);
    return NAVPACK_OK;
}

static void warn_of_text(const warning_context *context)
{
    const observations *seen = context->seen;
    summary *result = context->run->result;
    if (!tokenizer_is_foreign(&context->run->rules) && is_many(seen->unspaced, seen->instructions))
        summary_warn(
            result,
            "%s: %" PRIu64 " of %" PRIu64 " instructions have no spaces between their words, "
            "as in Chinese, so a whole phrase becomes one token; use --tokenizer wordpiece "
            "with a --vocab for that language, or put spaces between the words",
            context->corpus, seen->unspaced, seen->instructions);
    if (is_many(result->odd[ODD_TRUNCATED], seen->instructions))
        summary_warn(result,
                     "%s: %" PRIu64 " of %" PRIu64
                     " instructions are truncated to --max-len %" PRId64 "; --max-len %" PRIu64
                     " keeps them all whole",
                     context->corpus, result->odd[ODD_TRUNCATED], seen->instructions,
                     result->max_len, seen->max_tokens);
}

static void warn_of_token_ids(const warning_context *context)
{
    const observations *seen = context->seen;
    const tokenizer *rules = &context->run->rules;
    summary *result = context->run->result;
    if (seen->with_unused_ids > 0)
        string_list_add(&result->suggestions,
                        span_of("the files have token ids of their own, which were not used; "
                                "--tokenizer given takes them"));
    if (rules->kind == TOKENIZER_GIVEN && seen->with_inner_padding > 0)
        summary_warn(result,
                     "%s: %" PRIu64 " of %" PRIu64 " instructions have the padding id %d before "
                     "their end; give --pad-id the id that their tokenizer pads with, which is 1 "
                     "for RoBERTa and XLM-R",
                     context->corpus, seen->with_inner_padding, seen->instructions,
                     rules->padding_id);
}

static void warn_of_maps(const warning_context *context)
{
    static const char *const causes[LOSSES] = {
        [LOSS_ALPHA] = "the map is drawn in its alpha channel, and is blank without it; use "
                       "--channels 4, or save it on an opaque background",
        [LOSS_LOW_BYTES] =
            "the map's 16-bit values are so low that it is nearly black once they are "
            "cut to their high byte; scale them to the full range, or to 8 bits",
        [LOSS_SHAPE] =
            "stretching the map to a square changes its shape by over a tenth; --fit pad "
            "keeps its shape, and --fit native also stores it at full size, for crops",
        [LOSS_LAYER_SHAPE] =
            "a layer's shape is over a tenth from the map's, and it is stretched "
            "to cover the same area; check that it covers all of the map and no more",
    };
    for (map_loss loss = LOSS_NONE + 1; loss < LOSSES; loss++) {
        if (context->seen->first_lossy_map[loss])
            summary_warn(context->run->result, "%s: %s (samples with such a map: %" PRIu64 ")",
                         context->seen->first_lossy_map[loss], causes[loss],
                         context->seen->lossy_maps[loss]);
    }
}

static void warn_of_headings(const warning_context *context)
{
    const range degrees = context->seen->degrees;
    if (context->seen->fractional_degrees && degrees.high - degrees.low > 0.5 &&
        MAX(-degrees.low, degrees.high) < 2 * M_PI + 0.01)
        summary_warn(context->run->result,
                     "%s: all %" PRIu64
                     " headings lie between %g and %g, so they look like radians; "
                     "give them in degrees, clockwise from the image's top",
                     context->corpus, context->seen->headings, degrees.low, degrees.high);
}

static void warn_of_notes(const warning_context *context)
{
    for (size_t i = 0; i < context->seen->note_count; i++) {
        const counted_note *note = &context->seen->notes[i];
        summary_warn(context->run->result, "%s: %s (samples affected: %" PRIu64 ")",
                     note->first_location, note->text, note->samples);
    }
}

static const char *advise_on_units(warning_context *context)
{
    const observations *seen = context->seen;
    if (2 * seen->with_axes_swapped > seen->paths)
        return "they fit their \"bounds\" once swapped, so give each point as [x, y], which is "
               "longitude before latitude";
    if (2 * seen->with_bounds > seen->paths)
        return "check that \"bounds\" is [left, top, right, bottom], in the units of the points";
    buffer_clear(&context->scratch);
    context->run->kind->advise_on_units(MAX(seen->units[0].high, seen->units[1].high),
                                        &context->run->options.source, &context->scratch);
    return buffer_text(&context->scratch);
}

static void warn_of_paths(warning_context *context)
{
    const observations *seen = context->seen;
    const build_run *run = context->run;
    summary *result = run->result;
    const range *pixels = seen->pixels, *units = seen->units;
    const double spread = MAX(pixels[0].high - pixels[0].low, pixels[1].high - pixels[1].low);
    const bool empty = 2 * result->odd[ODD_EMPTY_MASK] > seen->paths;
    if (empty ||
        (spread > 0 && spread * (double)CROWDED_DIVISOR < (double)run->options.source.image_size)) {
        summary_warn(
            result, "the units look wrong: %s; the points run from (%g, %g) to (%g, %g); %s",
            empty ? "most masks are empty" : "all points crowd into a few pixels", units[0].low,
            units[1].low, units[0].high, units[1].high, advise_on_units(context));
    }
    if (!run->options.source.compat && is_many(result->odd[ODD_IN_PIECES], seen->paths))
        string_list_add(&result->suggestions,
                        span_of("many masks are in pieces; --connect joins their points by lines"));
}

navpack_status warn_of_mistakes(observations *seen, build_run *run, const ingest_result *ingested,
                                navpack_error *error)
{
    warning_context context = {
        .seen = seen, .run = run, .ingested = ingested, .corpus = ingested->corpus};
    const navpack_status status = warn_of_splits(&context, error);
    warn_of_notes(&context);
    warn_of_text(&context);
    warn_of_token_ids(&context);
    warn_of_maps(&context);
    warn_of_headings(&context);
    warn_of_paths(&context);
    tokenized_free(&context.text);
    buffer_free(&context.scratch);
    return status;
}
