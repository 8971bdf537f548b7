#include "report/statistics.h"

#include <inttypes.h>
#include <math.h>

#include "pack/cursor.h"

typedef struct pack_scan {
    pack_statistics *stats;
    cursor position;
    arena memory;
    buffer patches;
} pack_scan;

static void add_length(pack_statistics *stats, uint64_t length)
{
    /* An instruction cannot have more tokens than bytes. The limit protects against a pack from
     * another writer that claims a huge length. */
    length = MIN(length, LIMIT_TEXT_BYTES);
    while (BUFFER_COUNT(&stats->lengths, uint64_t) <= length && !stats->lengths.failed)
        buffer_append(&stats->lengths, &(uint64_t){0}, sizeof(uint64_t));
    if (!stats->lengths.failed)
        BUFFER_ITEMS(&stats->lengths, uint64_t)[length]++;
}

static navpack_status measure_text(pack_scan *scan, split_statistics *out, navpack_error *error)
{
    span tokens, full;
    TRY(cursor_cell(&scan->position, FIELD_TOKEN_IDS, &scan->memory, &tokens, error));
    TRY(cursor_cell(&scan->position, FIELD_FULL_LENGTH, &scan->memory, &full, error));
    const int32_t *ids = tokens.data;
    const size_t count = tokens.size / sizeof *ids;
    for (size_t i = 0; i < count; i++)
        out->unknown_tokens += ids[i] == scan->stats->pack->manifest->settings.tokenizer.unknown_id;
    out->tokens += count;
    if (full.size > 0) {
        out->truncated += *(const uint64_t *)full.data > count;
        add_length(scan->stats, *(const uint64_t *)full.data);
    }
    return buffer_status(&scan->stats->lengths, error);
}

static navpack_status measure_mask(pack_scan *scan, split_statistics *out, navpack_error *error)
{
    const manifest *pack = scan->stats->pack->manifest;
    row_range points = {0};
    span runs;
    if (schema_writes(&pack->schema, FIELD_PATH) && schema_has(&pack->schema, FIELD_MASK_RUNS))
        TRY(cursor_rows(&scan->position, FIELD_PATH, &points, error));
    if (points.count == 0)
        return NAVPACK_OK;
    TRY(cursor_cell(&scan->position, FIELD_MASK_RUNS, &scan->memory, &runs, error));
    out->masks++;
    out->empty_masks += runs.size == 0;
    out->path_pixels += mask_runs_pixels(runs);
    if (scan->patches.size > 0)
        mask_runs_patches(runs, pack->settings.mask.size, scan->stats->patch_size, (orientation){0},
                          BUFFER_ITEMS(&scan->patches, uint8_t));
    for (size_t i = 0; i < scan->patches.size; i++)
        out->path_patches += (uint64_t)scan->patches.data[i];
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

static navpack_status measure_splits(pack_scan *scan, navpack_error *error)
{
    const manifest *pack = scan->stats->pack->manifest;
    for (size_t i = 0; i < pack->split_count; i++) {
        split_statistics *out = &scan->stats->splits[i];
        for (; out->samples < pack->splits[i].samples; out->samples++) {
            arena_reset(&scan->memory);
            TRY(cursor_seek(&scan->position, &pack->splits[i], out->samples, error));
            TRY(measure_text(scan, out, error));
            TRY(measure_mask(scan, out, error));
        }
        add_split(&scan->stats->total, out);
    }
    return NAVPACK_OK;
}

/* A vocabulary that the user supplied is not sorted by count, so this keeps the top words by
 * insertion sort. */
static void find_commonest(pack_statistics *stats)
{
    const vocabulary *words = &stats->pack->words;
    for (size_t i = 0; i < vocabulary_size(words); i++) {
        const vocabulary_entry *entry = vocabulary_at(words, i);
        size_t rank = stats->commonest_count;
        for (; rank > 0 && stats->commonest[rank - 1]->count < entry->count; rank--) {
            if (rank < COMMONEST_WORDS)
                stats->commonest[rank] = stats->commonest[rank - 1];
        }
        if (entry->count > 0 && rank < COMMONEST_WORDS) {
            stats->commonest[rank] = entry;
            stats->commonest_count += stats->commonest_count < COMMONEST_WORDS;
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
    pack_scan scan = {.stats = out};
    const size_t side = patch_size > 0 ? (size_t)(size / patch_size) : 0;
    navpack_status status = cursor_open(&scan.position, pack->manifest, error);
    if (status == NAVPACK_OK)
        status = buffer_extend(&scan.patches, side * side) ? measure_splits(&scan, error)
                                                           : FAIL_MEMORY(error);
    cursor_close(&scan.position);
    buffer_free(&scan.patches);
    arena_free(&scan.memory);
    return status;
}

void statistics_free(pack_statistics *stats)
{
    buffer_free(&stats->lengths);
}

static double fraction(uint64_t part, double whole)
{
    return whole > 0 ? (double)part / whole : NAN;
}

double statistics_unknown_rate(const split_statistics *split)
{
    return fraction(split->unknown_tokens, (double)split->tokens);
}

double statistics_pixel_fraction(const pack_statistics *stats, const split_statistics *split)
{
    const double side = stats->pack->manifest->settings.mask.size;
    return fraction(split->path_pixels, (double)split->masks * side * side);
}

double statistics_patch_fraction(const pack_statistics *stats, const split_statistics *split)
{
    const double side = stats->patch_size
                            ? (double)stats->pack->manifest->settings.mask.size / stats->patch_size
                            : 0;
    return fraction(split->path_patches, (double)split->masks * side * side);
}

histogram statistics_histogram(const pack_statistics *stats)
{
    const uint64_t lengths = BUFFER_COUNT(&stats->lengths, uint64_t);
    const uint64_t width = MAX(DIVIDE_UP(lengths, MAX_HISTOGRAM_BINS), 1);
    const uint64_t shift = width - 1 - (uint64_t)stats->pack->manifest->settings.max_len % width;
    histogram bars = {0};
    for (uint64_t length = 0; length < lengths; length++) {
        const size_t bin = (length + shift) / width;
        if (bin == bars.bins)
            bars.first[bars.bins++] = length;
        bars.last[bin] = length;
        bars.count[bin] += BUFFER_ITEMS(&stats->lengths, uint64_t)[length];
        bars.tallest = MAX(bars.tallest, bars.count[bin]);
    }
    return bars;
}
