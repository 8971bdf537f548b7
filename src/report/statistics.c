#include "report/statistics.h"

#include <inttypes.h>
#include <math.h>

#include "pack/cursor.h"

typedef struct gatherer {
    pack_statistics *found;
    cursor at;
    arena memory;
    buffer patches;
} gatherer;

static void add_length(pack_statistics *found, uint64_t length)
{
    /* A text has fewer tokens than bytes, whatever a foreign pack may claim. */
    length = MIN(length, LIMIT_TEXT_BYTES);
    while (BUFFER_COUNT(&found->lengths, uint64_t) <= length && !found->lengths.failed)
        buffer_append(&found->lengths, &(uint64_t){0}, sizeof(uint64_t));
    if (!found->lengths.failed)
        BUFFER_ITEMS(&found->lengths, uint64_t)[length]++;
}

static navpack_status measure_text(gatherer *all, split_statistics *out, navpack_error *error)
{
    span tokens, full;
    TRY(cursor_cell(&all->at, FIELD_TOKEN_IDS, &all->memory, &tokens, error));
    TRY(cursor_cell(&all->at, FIELD_FULL_LENGTH, &all->memory, &full, error));
    const int32_t *ids = tokens.data;
    const size_t count = tokens.size / sizeof *ids;
    for (size_t i = 0; i < count; i++)
        out->unknown_tokens += ids[i] == all->found->pack->manifest->settings.tokenizer.unknown_id;
    out->tokens += count;
    if (full.size > 0) {
        out->truncated += *(const uint64_t *)full.data > count;
        add_length(all->found, *(const uint64_t *)full.data);
    }
    return buffer_status(&all->found->lengths, error);
}

static navpack_status measure_mask(gatherer *all, split_statistics *out, navpack_error *error)
{
    const manifest *pack = all->found->pack->manifest;
    row_range points = {0};
    span runs;
    if (schema_has(&pack->schema, FIELD_PATH))
        TRY(cursor_rows(&all->at, FIELD_PATH, &points, error));
    if (points.count == 0)
        return NAVPACK_OK;
    TRY(cursor_cell(&all->at, FIELD_MASK_RUNS, &all->memory, &runs, error));
    out->masks++;
    out->empty_masks += runs.size == 0;
    out->path_pixels += mask_runs_pixels(runs);
    if (all->patches.size > 0)
        mask_runs_patches(runs, pack->settings.mask.size, all->found->patch_size, (orientation){0},
                          BUFFER_ITEMS(&all->patches, uint8_t));
    for (size_t i = 0; i < all->patches.size; i++)
        out->path_patches += (uint64_t)all->patches.data[i];
    return NAVPACK_OK;
}

static void add_split(split_statistics *sum, const split_statistics *part)
{
    sum->samples += part->samples;
    sum->tokens += part->tokens;
    sum->unknown_tokens += part->unknown_tokens;
    sum->truncated += part->truncated;
    sum->masks += part->masks;
    sum->empty_masks += part->empty_masks;
    sum->path_pixels += part->path_pixels;
    sum->path_patches += part->path_patches;
}

static navpack_status measure_splits(gatherer *all, navpack_error *error)
{
    const manifest *pack = all->found->pack->manifest;
    for (size_t i = 0; i < pack->split_count; i++) {
        split_statistics *out = &all->found->splits[i];
        for (; out->samples < pack->splits[i].samples; out->samples++) {
            arena_reset(&all->memory);
            TRY(cursor_seek(&all->at, &pack->splits[i], out->samples, error));
            TRY(measure_text(all, out, error));
            TRY(measure_mask(all, out, error));
        }
        add_split(&all->found->all, out);
    }
    return NAVPACK_OK;
}

/* A fixed vocabulary is in no order of count, so each word is inserted into a short list. */
static void find_commonest(pack_statistics *found)
{
    const vocabulary *words = &found->pack->words;
    for (size_t i = 0; i < vocabulary_size(words); i++) {
        const vocabulary_entry *entry = vocabulary_at(words, i);
        size_t place = found->commonest_count;
        for (; place > 0 && found->commonest[place - 1]->count < entry->count; place--) {
            if (place < COMMONEST_WORDS)
                found->commonest[place] = found->commonest[place - 1];
        }
        if (entry->count > 0 && place < COMMONEST_WORDS) {
            found->commonest[place] = entry;
            found->commonest_count += found->commonest_count < COMMONEST_WORDS;
        }
    }
}

navpack_status statistics_gather(pack_statistics *out, const navpack_pack *pack, int64_t patch_size,
                                 navpack_error *error)
{
    const int size = pack->manifest->settings.mask.size;
    *out = (pack_statistics){.pack = pack, .patch_size = (int)MIN(patch_size, size)};
    if (patch_size > 0 && size % patch_size != 0)
        return FAIL_USAGE(error, "--patch-size must divide the image size of %d, found %" PRId64,
                          size, patch_size);
    find_commonest(out);
    gatherer all = {.found = out};
    const size_t side = patch_size > 0 ? (size_t)(size / patch_size) : 0;
    navpack_status status = cursor_open(&all.at, pack->manifest, error);
    if (status == NAVPACK_OK)
        status = buffer_extend(&all.patches, side * side) ? measure_splits(&all, error)
                                                          : FAIL_MEMORY(error);
    cursor_close(&all.at);
    buffer_free(&all.patches);
    arena_free(&all.memory);
    return status;
}

void statistics_free(pack_statistics *found)
{
    buffer_free(&found->lengths);
}

static double share(uint64_t part, double whole)
{
    return whole > 0 ? (double)part / whole : NAN;
}

double statistics_unknown_rate(const split_statistics *split)
{
    return share(split->unknown_tokens, (double)split->tokens);
}

double statistics_pixel_share(const pack_statistics *found, const split_statistics *split)
{
    const double side = found->pack->manifest->settings.mask.size;
    return share(split->path_pixels, (double)split->masks * side * side);
}

double statistics_patch_share(const pack_statistics *found, const split_statistics *split)
{
    const double side = found->patch_size
                            ? (double)found->pack->manifest->settings.mask.size / found->patch_size
                            : 0;
    return share(split->path_patches, (double)split->masks * side * side);
}

histogram statistics_histogram(const pack_statistics *found)
{
    const uint64_t lengths = BUFFER_COUNT(&found->lengths, uint64_t);
    const uint64_t width = MAX(DIVIDE_UP(lengths, MAX_HISTOGRAM_BINS), 1);
    const uint64_t shift = width - 1 - (uint64_t)found->pack->manifest->settings.max_len % width;
    histogram bars = {0};
    for (uint64_t length = 0; length < lengths; length++) {
        const size_t bin = (length + shift) / width;
        if (bin == bars.bins)
            bars.first[bars.bins++] = length;
        bars.last[bin] = length;
        bars.count[bin] += BUFFER_ITEMS(&found->lengths, uint64_t)[length];
        bars.tallest = MAX(bars.tallest, bars.count[bin]);
    }
    return bars;
}
