/* Formats the statistics for a terminal. Words from the corpus are quoted as JSON strings, so that
 * their control characters never reach the terminal. */
#include <inttypes.h>

#include "base/number.h"
#include "codec/json_write.h"
#include "report/split_table.h"

enum { BAR_COLUMNS = 40, WORDS_PER_LINE = 5 };

static void write_table(const pack_statistics *stats, buffer *out)
{
    table_row row;
    int widths[MAX_TABLE_COLUMNS] = {0};
    for (size_t number = 0; split_table_row(stats, number, &row); number++) {
        for (size_t i = 0; i < row.count; i++)
            widths[i] = MAX(widths[i], (int)strlen(row.cells[i]));
    }
    for (size_t number = 0; split_table_row(stats, number, &row); number++) {
        for (size_t i = 0; i < row.count; i++)
            buffer_format(out, "  %*s", i == 0 ? -widths[i] : widths[i], row.cells[i]);
        buffer_put_char(out, '\n');
    }
}

static void write_histogram(const pack_statistics *stats, buffer *out)
{
    const histogram bars = statistics_histogram(stats);
    const uint64_t max_len = (uint64_t)stats->pack->manifest->settings.max_len;
    buffer_put(out, "\nTokens in an instruction, before truncation\n");
    for (size_t bin = 0; bin < bars.bins; bin++) {
        char count[NUMBER_TEXT_SIZE];
        if (bars.first[bin] == max_len + 1)
            buffer_format(out, "  ---- cut at --max-len %" PRIu64 " ----\n", max_len);
        if (bars.count[bin] == 0)
            continue;
        buffer_format(out, "  %4" PRIu64, bars.first[bin]);
        buffer_format(out, bars.last[bin] > bars.first[bin] ? "-%-4" PRIu64 : "     ",
                      bars.last[bin]);
        buffer_format(out, "%9s ", number_format_count(count, bars.count[bin]));
        for (uint64_t i = 0; i * bars.tallest < bars.count[bin] * BAR_COLUMNS; i++)
            buffer_put_char(out, '#');
        buffer_put_char(out, '\n');
    }
}

static void write_commonest(const pack_statistics *stats, buffer *out)
{
    buffer_put(out, "\nCommonest words in train");
    for (size_t i = 0; i < stats->commonest_count; i++) {
        buffer_put(out, i % WORDS_PER_LINE ? "   " : "\n  ");
        json_text(&(json_writer){.out = out}, NULL, stats->commonest[i]->word);
        buffer_format(out, " %" PRIu64, stats->commonest[i]->count);
    }
    buffer_put_char(out, '\n');
}

static void write_members(const char *heading, const value *dict, buffer *out)
{
    buffer_format(out, "\n%s\n%s", heading,
                  value_is(dict, VALUE_DICT) && dict->count ? "" : "  none\n");
    for (size_t i = 0; value_is(dict, VALUE_DICT) && i < dict->count; i += 2) {
        buffer_format(out, "  %-20s", dict->items[i]->text);
        json_value(&(json_writer){.out = out}, NULL, dict->items[i + 1]);
        buffer_put_char(out, '\n');
    }
}

void statistics_write_text(const pack_statistics *stats, buffer *out)
{
    const manifest *pack = stats->pack->manifest;
    char digits[DIGEST_TEXT_SIZE], size[NUMBER_TEXT_SIZE], maps[NUMBER_TEXT_SIZE],
        words[NUMBER_TEXT_SIZE];
    buffer_format(out, "Pack %s: %s, %s map%s, %s words\n\n", digest_format(digits, pack->id),
                  number_format_bytes(size, manifest_pack_bytes(pack)),
                  number_format_count(maps, pack->map_count), pack->map_count == 1 ? "" : "s",
                  number_format_count(words, vocabulary_size(&stats->pack->words)));
    write_table(stats, out);
    if (stats->lengths.size > 0)
        write_histogram(stats, out);
    if (stats->commonest_count > 0)
        write_commonest(stats, out);
    write_members("Skipped inputs", value_find(pack->counts, "skipped"), out);
    write_members("Options", pack->options, out);
}
