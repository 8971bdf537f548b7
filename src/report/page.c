#include "report/page.h"

#include <inttypes.h>

#include "base/number.h"
#include "codec/utf8.h"
#include "report/overlay.h"
#include "report/split_table.h"

enum { GALLERY_PICTURES = 24, PICTURE_PIXELS = 320, CHART_PIXELS = 160 };

static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>navpack report</title>\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 72rem; margin: 2rem "
    "auto; padding: 0 1rem }\n"
    "h2 { margin-top: 2rem; font-size: 1.15rem }\n"
    "small, .axis { color: #666 }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25rem .9rem; text-align: right; border-bottom: 1px solid #ddd }\n"
    "th:first-child, td:first-child { text-align: left; padding-left: 0 }\n"
    ".chart, .axis { display: flex; align-items: flex-end; gap: 2px; font-size: 11px }\n"
    ".chart div, .axis div { flex: 1 1 0; min-width: 0 }\n"
    ".chart div { background: #3b75af }\n"
    ".chart .over { background: #e61e6e }\n"
    ".chart hr { align-self: stretch; margin: 0; border: 0; border-left: 2px dashed #222 }\n"
    ".words span { display: inline-block; margin: 0 .4rem .4rem 0; padding: .1rem .5rem; "
    "background: #eef1f5; white-space: pre }\n"
    ".gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: "
    "1.2rem }\n"
    "figure { margin: 0; overflow-wrap: anywhere }\n"
    "img { width: 100%; border: 1px solid #ccc }\n"
    "</style>\n";

/* Appends text with HTML escapes, and with control characters replaced. All text from a corpus must
 * go through this function. */
static void put_text(buffer *out, const char *text)
{
    for (const char *next = text, *end = text + strlen(text); next < end;) {
        const int32_t code = utf8_next(&next, end);
        if (code > 0 && code < 0x80 && strchr("<>&\"'", code))
            buffer_put(out, code == '<'   ? "&lt;"
                            : code == '>' ? "&gt;"
                            : code == '&' ? "&amp;"
                            : code == '"' ? "&quot;"
                                          : "&#39;");
        else
            utf8_put(out, code < 0x20 && !utf8_is_space(code) ? 0xfffd : code);
    }
}

static void put_base64(buffer *out, span bytes)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t offset = 0; offset < bytes.size; offset += 3) {
        uint8_t group[3] = {0};
        const size_t group_size = MIN(bytes.size - offset, 3);
        memcpy(group, (const char *)bytes.data + offset, group_size);
        const int bits = group[0] << 16 | group[1] << 8 | group[2];
        char encoded[] = "====";
        for (size_t i = 0; i <= group_size; i++)
            encoded[i] = alphabet[bits >> (18 - 6 * i) & 63];
        buffer_put(out, encoded);
    }
}

static void write_splits(const pack_statistics *stats, buffer *out)
{
    table_row row;
    buffer_put(out, "<h2>Splits</h2>\n<table>\n");
    for (size_t number = 0; split_table_row(stats, number, &row); number++) {
        buffer_put(out, "<tr>");
        for (size_t i = 0; i < row.count; i++) {
            buffer_put(out, number == 0 ? "<th>" : "<td>");
            put_text(out, row.cells[i]);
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
                      DIVIDE_UP(bars.count[bin] * CHART_PIXELS, MAX(bars.tallest, 1)),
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
        put_text(out, stats->commonest[i]->word);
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
        put_text(out, skips->items[i]->text);
        buffer_format(out, "<td>%" PRId64 "\n",
                      skips->items[i + 1]->whole ? skips->items[i + 1]->integer : 0);
    }
    buffer_put(out, "</table>\n");
}

static void write_figure(const overlay *picture, const overlay_request *request, buffer *out)
{
    buffer_put(out, "<figure><img alt=\"The path over its map\" src=\"data:image/png;base64,");
    put_base64(out, buffer_span(&picture->png));
    buffer_put(out, "\"><figcaption><small>");
    put_text(out, request->split->name);
    buffer_format(out, " %" PRIu64 ", id ", request->sample);
    put_text(out, picture->id);
    buffer_put(out, "</small><br><bdi>");
    put_text(out, picture->instruction);
    buffer_put(out, "</bdi></figcaption></figure>\n");
}

static navpack_status write_gallery(const manifest *pack, const pack_split *split, int64_t first,
                                    uint64_t max_count, buffer *out, navpack_error *error)
{
    const uint64_t start = MIN((uint64_t)MAX(first, 0), split->samples),
                   count = MIN(max_count, split->samples - start);
    overlay picture = {0};
    navpack_status status = NAVPACK_OK;
    for (uint64_t i = 0; i < count && status == NAVPACK_OK; i++) {
        const overlay_request request = {split, first < 0 ? i * split->samples / count : start + i,
                                         NULL, PICTURE_PIXELS};
        status = overlay_make(pack, &request, &picture, error);
        if (status == NAVPACK_OK)
            write_figure(&picture, &request, out);
    }
    overlay_free(&picture);
    return status;
}

navpack_status page_write(const pack_statistics *stats, const pack_split *only_split, int64_t first,
                          buffer *out, navpack_error *error)
{
    const manifest *pack = stats->pack->manifest;
    char digits[DIGEST_TEXT_SIZE], size[NUMBER_TEXT_SIZE];
    buffer_put(out, page_start);
    buffer_put(out, "<h1>");
    put_text(out, file_base_name(pack->folder));
    buffer_format(
        out, "</h1>\n<p><small>Pack %s: %s, %" PRIu64 " map%s of %d&times;%d, %zu words</small>\n",
        digest_format(digits, pack->id), number_format_bytes(size, manifest_data_bytes(pack)),
        pack->map_count, pack->map_count == 1 ? "" : "s", pack->settings.mask.size,
        pack->settings.mask.size, vocabulary_size(&stats->pack->words));
    write_splits(stats, out);
    write_lengths(stats, out);
    write_words(stats, out);
    write_skips(pack, out);

    size_t nonempty_splits = 0;
    for (size_t i = 0; i < pack->split_count; i++)
        nonempty_splits += pack->splits[i].samples > 0;
    const uint64_t per_split =
        only_split ? GALLERY_PICTURES : MAX(GALLERY_PICTURES / MAX(nonempty_splits, 1), 1);
    buffer_put(
        out, "<h2>Samples</h2>\n<p>The mask is pink, the start is the yellow dot, its arrow is the "
             "heading, and the goal is the green diamond. A short route is shown from close "
             "by.\n<div class=\"gallery\">\n");
    for (const pack_split *split = pack->splits; split < pack->splits + pack->split_count;
         split++) {
        if (!only_split || split == only_split)
            TRY(write_gallery(pack, split, first, per_split, out, error));
    }
    buffer_put(out, "</div>\n</html>\n");
    return buffer_status(out, error);
}
