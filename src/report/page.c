#include "report/page.h"

#include <inttypes.h>

#include "base/number.h"
#include "report/html.h"
#include "report/split_table.h"

static void write_splits(const pack_statistics *stats, buffer *out)
{
    table_row row;
    buffer_put(out, "<h2>Splits</h2>\n<table>\n");
    for (size_t number = 0; split_table_row(stats, number, &row); number++) {
        buffer_put(out, "<tr>");
        for (size_t i = 0; i < row.count; i++) {
            buffer_put(out, number == 0 ? "<th>" : "<td>");
            html_text(out, row.cells[i]);
        }
        buffer_put_char(out, '\n');
    }
    buffer_put(out, "</table>\n");
}

static void write_lengths(const pack_statistics *stats, buffer *out)
{
    const histogram bars = statistics_histogram(stats);
    const uint64_t max_len = (uint64_t)stats->pack->manifest->settings.max_len;
    buffer_format(out,
                  "<h2>Tokens in an instruction</h2>\n<p><code>--max-len %" PRIu64
                  "</code> cuts %" PRIu64 " of %" PRIu64
                  " instructions%s. The tallest bar holds %" PRIu64 ".\n<div class=\"chart\">\n",
                  max_len, stats->total.truncated, stats->total.samples,
                  stats->total.truncated ? ": those beyond the dashed line" : "", bars.tallest);
    for (size_t bin = 0; bin < bars.bins; bin++) {
        buffer_format(out,
                      "<div%s style=\"height: %" PRIu64 "px\" title=\"%" PRIu64 " to %" PRIu64
                      " tokens: %" PRIu64 "\"></div>%s\n",
                      bars.first[bin] > max_len ? " class=\"over\"" : "",
                      DIVIDE_UP(bars.count[bin] * HTML_CHART_PIXELS, MAX(bars.tallest, 1)),
                      bars.first[bin], bars.last[bin], bars.count[bin],
                      bars.last[bin] == max_len ? "<hr>" : "");
    }
    buffer_put(out, "</div>\n<div class=\"axis\">");
    for (size_t bin = 0; bin < bars.bins; bin++)
        buffer_format(out, "<div>%" PRIu64 "</div>", bars.first[bin]);
    buffer_put(out, "</div>\n");
}

static void write_words(const pack_statistics *stats, buffer *out)
{
    buffer_put(out, "<h2>Commonest words in train</h2>\n<p class=\"words\">");
    for (size_t i = 0; i < stats->commonest_count; i++) {
        buffer_put(out, "<span>");
        html_text(out, stats->commonest[i]->word);
        buffer_format(out, " <small>%" PRIu64 "</small></span>\n", stats->commonest[i]->count);
    }
}

static void write_skips(const manifest *pack, buffer *out)
{
    const value *skips = value_find(pack->counts, "skipped");
    const size_t count = value_is(skips, VALUE_DICT) ? skips->count : 0;
    buffer_format(out, "<h2>Skipped inputs</h2>\n<p>%s\n<table>\n",
                  count ? "The pack's <code>skipped.jsonl</code> lists each." : "None.");
    for (size_t i = 0; i < count; i += 2) {
        buffer_put(out, "<tr><td>");
        html_text(out, skips->items[i]->text);
        buffer_format(out, "<td>%" PRId64 "\n",
                      skips->items[i + 1]->whole ? skips->items[i + 1]->integer : 0);
    }
    buffer_put(out, "</table>\n");
}

navpack_status page_write(const pack_statistics *stats, span gallery, buffer *out,
                          navpack_error *error)
{
    const manifest *pack = stats->pack->manifest;
    char digits[DIGEST_TEXT_SIZE], size[NUMBER_TEXT_SIZE];
    html_start(out);
    buffer_put(out, "<h1>");
    html_text(out, file_base_name(pack->folder));
    buffer_format(
        out, "</h1>\n<p><small>Pack %s: %s, %" PRIu64 " map%s of %d&times;%d, %zu words</small>\n",
        digest_format(digits, pack->id), number_format_bytes(size, manifest_data_bytes(pack)),
        pack->map_count, pack->map_count == 1 ? "" : "s", pack->settings.mask.size,
        pack->settings.mask.size, vocabulary_size(&stats->pack->words));
    write_splits(stats, out);
    write_lengths(stats, out);
    write_words(stats, out);
    write_skips(pack, out);

    buffer_put(
        out, "<h2>Samples</h2>\n<p>The mask is pink, the start is the yellow dot, its arrow is the "
             "heading, and the goal is the green diamond. A short route is shown from close "
             "by.\n");
    TRY(html_gallery(pack, gallery, NULL, NULL, out, error));
    buffer_put(out, "</html>\n");
    return buffer_status(out, error);
}
