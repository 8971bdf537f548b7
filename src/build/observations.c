#include "build/observations.h"

#include <math.h>

#include "codec/utf8.h"
#include "text/string_list.h"
#include "text/unicode.h"

static const range empty_range = {INFINITY, -INFINITY};

void observations_init(observations *seen)
{
    *seen = (observations){.pixels = {empty_range, empty_range},
                           .units = {empty_range, empty_range},
                           .degrees = empty_range};
}

void observations_free(observations *seen)
{
    buffer_free(&seen->splits);
    hash_map_free(&seen->split_slots);
    arena_free(&seen->memory);
}

split_observations *observations_of_split(observations *seen, const char *name)
{
    uint32_t *slot = hash_map_put(&seen->split_slots, name, strlen(name));
    if (slot && *slot == 0) {
        buffer_append(&seen->splits, &(split_observations){0}, sizeof(split_observations));
        *slot = (uint32_t)BUFFER_COUNT(&seen->splits, split_observations);
    }
    return slot && !seen->splits.failed
               ? &BUFFER_ITEMS(&seen->splits, split_observations)[*slot - 1]
               : NULL;
}

static void widen(range *extent, double number)
{
    *extent = (range){MIN(extent->low, number), MAX(extent->high, number)};
}

static void observe_path(observations *seen, build_run *run, const span *cells)
{
    const mask_style style = options_mask_style(&run->options);
    const point *points = cells[FIELD_PATH].data;
    bool off_canvas = false;
    for (const point *position = points;
         position < points + cells[FIELD_PATH].size / sizeof *position; position++) {
        double original[2];
        affine_apply_inverse(cells[FIELD_TRANSFORM].data, *position, original);
        off_canvas |= MIN(position->row, position->column) <= -1 ||
                      MAX(position->row, position->column) >= style.size;
        widen(&seen->pixels[0], position->row);
        widen(&seen->pixels[1], position->column);
        widen(&seen->units[0], original[0]);
        widen(&seen->units[1], original[1]);
    }
    seen->paths++;
    run->result->odd[ODD_OFF_CANVAS] += off_canvas;
    if (!cells[FIELD_MASK_RUNS].data)
        return;
    run->result->odd[ODD_EMPTY_MASK] += cells[FIELD_MASK_RUNS].size == 0;
    run->result->odd[ODD_IN_PIECES] += !style.connect && mask_has_gaps(&style, cells[FIELD_PATH]);
}

/* Returns true if a "word" is so long that it must be a phrase in a script without spaces: at least
 * 5 Chinese characters or hiragana, or 15 letters of Thai, Lao, Tibetan, Burmese or Khmer. */
static bool is_unspaced(const char *word)
{
    static const code_range syllables[] = {{0x3040, 0x309f}, {0x3400, 0x9fff}, {0x20000, 0x2fa1f}};
    static const code_range letters[] = {{0xe00, 0x109f}, {0x1780, 0x17ff}};
    enum { MIN_PHRASE_LENGTH = 15, LETTERS_IN_SYLLABLE = 3 };
    const char *end = word + strlen(word);
    size_t length = 0;
    for (const char *next = word; end - word >= MIN_PHRASE_LENGTH && next < end;) {
        const int32_t code = utf8_next(&next, end);
        length += unicode_in_ranges(code, syllables, COUNT_OF(syllables))
                      ? LETTERS_IN_SYLLABLE
                      : unicode_in_ranges(code, letters, COUNT_OF(letters));
    }
    return length >= MIN_PHRASE_LENGTH;
}

static void observe_words(observations *seen, summary *result, const span *cells)
{
    const string_list_view words = cells[FIELD_COMMAND];
    bool unspaced = false;
    FOR_EACH_STRING (word, words)
        unspaced = unspaced || is_unspaced(word);
    seen->instructions++;
    seen->unspaced += unspaced;
    result->odd[ODD_EMPTY_INSTRUCTION] += words.size == 0 && cells[FIELD_TOKEN_IDS].size == 0;
}

static void observe_lossy_map(observations *seen, const span *cells)
{
    const unsigned losses = *(const unsigned *)cells[CELL_MAP_LOSSES].data;
    const span name = cells[cells[FIELD_MAP_NAME].size ? FIELD_MAP_NAME : CELL_LOCATION];
    seen->with_bounds += (losses & HINT_HAS_BOUNDS) != 0;
    seen->with_axes_swapped += (losses & HINT_AXES_SWAPPED) != 0;
    seen->with_unused_ids += (losses & HINT_TOKEN_IDS) != 0;
    for (map_loss loss = 0; loss < LOSSES; loss++) {
        if (losses >> loss & 1 && seen->lossy_maps[loss]++ == 0)
            seen->first_lossy_map[loss] = arena_copy(&seen->memory, name.data, name.size);
    }
}

/* Counts a note. Only the first MAX_NOTES distinct notes are kept. */
static navpack_status observe_note(observations *seen, const char *text, const char *location,
                                   navpack_error *error)
{
    counted_note *note = seen->notes;
    while (note < seen->notes + seen->note_count && strcmp(note->text, text) != 0)
        note++;
    if (note == seen->notes + MAX_NOTES || note->samples++ > 0)
        return NAVPACK_OK;
    note->text = arena_string(&seen->memory, text);
    note->first_location = arena_string(&seen->memory, location);
    seen->note_count++;
    return note->text && note->first_location ? NAVPACK_OK : FAIL_MEMORY(error);
}

static split_observations *count_input(observations *seen, const spool_entry *entry)
{
    split_observations *split = observations_of_split(seen, entry->split);
    if (split)
        split->inputs += seen->last_input != entry->input + 1;
    seen->last_input = entry->input + 1;
    return split;
}

navpack_status observe_sample(observations *seen, build_run *run, const spool_entry *entry,
                              navpack_error *error)
{
    const span *cells = entry->cells;
    const double *degrees = cells[CELL_GIVEN_HEADING].data;
    split_observations *split = count_input(seen, entry);
    if (!split)
        return FAIL_MEMORY(error);
    split->kept_inputs += seen->last_kept_input != entry->input + 1;
    seen->last_kept_input = entry->input + 1;
    if (cells[FIELD_COMMAND].data)
        observe_words(seen, run->result, cells);
    if (cells[FIELD_PATH].size > 0)
        observe_path(seen, run, cells);
    if (cells[CELL_MAP_LOSSES].data)
        observe_lossy_map(seen, cells);
    FOR_EACH_STRING (note, cells[CELL_DETAIL])
        TRY(observe_note(seen, note, cells[CELL_LOCATION].data, error));
    if (degrees) {
        seen->headings++;
        seen->fractional_degrees |= *degrees != trunc(*degrees);
        widen(&seen->degrees, *degrees);
    }
    return NAVPACK_OK;
}

navpack_status observe_skip(observations *seen, const spool_entry *entry, const char *reason,
                            const char *detail, navpack_error *error)
{
    split_observations *split = count_input(seen, entry);
    if (split && !split->first_skip)
        split->first_skip = arena_format(&seen->memory, "%s (%.400s)", reason, detail);
    return split && split->first_skip ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status observe_tokens(observations *seen, const tokenizer *rules, const char *split,
                              span ids, navpack_error *error)
{
    split_observations *counts = observations_of_split(seen, split);
    const size_t count = ids.size / sizeof(int32_t), special_count = rules->special_tokens ? 2 : 0;
    if (!counts)
        return FAIL_MEMORY(error);
    bool has_padding = false;
    for (const int32_t *id = ids.data; id < (const int32_t *)ids.data + count; id++) {
        counts->unknown_tokens += *id == rules->unknown_id;
        has_padding |= *id == rules->padding_id;
        seen->max_token_id = MAX(seen->max_token_id, *id);
    }
    seen->with_inner_padding += has_padding;
    counts->tokens += count - MIN(special_count, count);
    seen->max_tokens = MAX(seen->max_tokens, count);
    return NAVPACK_OK;
}
