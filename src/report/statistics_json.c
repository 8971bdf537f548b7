/* Formats the statistics as JSON, for `navpack info --json`. */
#include "codec/json_write.h"
#include "report/statistics.h"

static void write_split(json_writer *json, const char *name, const pack_statistics *stats,
                        const split_statistics *split)
{
    json_open(json, name, '{');
    json_count(json, "samples", split->samples);
    json_count(json, "tokens", split->tokens);
    json_real(json, "unknown_rate", statistics_unknown_rate(split));
    json_count(json, "truncated", split->truncated);
    json_count(json, "empty_masks", split->empty_masks);
    json_real(json, "path_pixel_share", statistics_pixel_fraction(stats, split));
    if (stats->patch_size)
        json_real(json, "path_patch_share", statistics_patch_fraction(stats, split));
    json_close(json, '}');
}

static void write_words(json_writer *json, const pack_statistics *stats)
{
    json_open(json, "commonest_words", '[');
    for (size_t i = 0; i < stats->commonest_count; i++) {
        json_open(json, NULL, '[');
        json_text(json, NULL, stats->commonest[i]->word);
        json_count(json, NULL, stats->commonest[i]->count);
        json_close(json, ']');
    }
    json_close(json, ']');

    const int spread = json->indented_levels;
    json_open(json, "lengths", '[');
    json->indented_levels = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&stats->lengths, uint64_t); i++)
        json_count(json, NULL, BUFFER_ITEMS(&stats->lengths, uint64_t)[i]);
    json_close(json, ']');
    json->indented_levels = spread;
}

void statistics_write_json(const pack_statistics *stats, buffer *out)
{
    const manifest *pack = stats->pack->manifest;
    char digits[DIGEST_TEXT_SIZE];
    json_writer json = {.out = out, .indented_levels = 2};
    json_open(&json, NULL, '{');
    json_text(&json, "id", digest_format(digits, pack->id));
    json_integer(&json, "version", manifest_version(pack));
    json_open(&json, "splits", '{');
    for (size_t i = 0; i < pack->split_count; i++)
        json_count(&json, pack->splits[i].name, pack->splits[i].samples);
    json_close(&json, '}');
    json_count(&json, "maps", pack->map_count);
    json_count(&json, "bytes", manifest_pack_bytes(pack));
    json_value(&json, "options", pack->options);
    json_value(&json, "counts", pack->counts);
    write_split(&json, "overall", stats, &stats->total);
    json_open(&json, "by_split", '{');
    for (size_t i = 0; i < pack->split_count; i++)
        write_split(&json, pack->splits[i].name, stats, &stats->splits[i]);
    json_close(&json, '}');
    write_words(&json, stats);
    json_close(&json, '}');
    buffer_put_char(out, '\n');
}
