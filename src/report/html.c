#include "report/html.h"

#include <inttypes.h>

#include "codec/utf8.h"
#include "report/overlay.h"

enum { PICTURE_PIXELS = 384 };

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
    ".gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: "
    "1.2rem }\n"
    "figure { margin: 0; overflow-wrap: anywhere }\n"
    "img { width: 100%; border: 1px solid #ccc }\n"
    ".columns { display: flex; flex-wrap: wrap; gap: 0 3rem }\n"
    ".columns section { flex: 1 1 20rem; min-width: 0 }\n"
    ".true { color: #d01862 }\n"
    ".predicted { color: #0060e0 }\n"
    "</style>\n";

void html_start(buffer *out)
{
    buffer_put(out, page_start);
}

void html_text(buffer *out, const char *text)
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

static void put_figure(buffer *out, chosen_sample sample, const overlay *picture, const char *note)
{
    buffer_put(out, "<figure><img alt=\"The path over its map\" src=\"data:image/png;base64,");
    put_base64(out, buffer_span(&picture->png));
    buffer_format(out, "\"><figcaption>%s<small>", note);
    html_text(out, sample.split->name);
    buffer_format(out, " %" PRIu64 ", id ", sample.index);
    html_text(out, picture->id);
    buffer_put(out, "</small><br><bdi>");
    html_text(out, picture->instruction);
    buffer_put(out, "</bdi></figcaption></figure>\n");
}

navpack_status html_gallery(const manifest *pack, span gallery, figure_annotator *annotate,
                            const void *context, buffer *out, navpack_error *error)
{
    const chosen_sample *samples = gallery.data;
    navpack_status status = NAVPACK_OK;
    overlay picture = {0};
    buffer_put(out, "<div class=\"gallery\">\n");
    for (size_t i = 0; status == NAVPACK_OK && i < gallery.size / sizeof *samples; i++) {
        figure_note note = {0};
        if (annotate)
            annotate(context, samples[i], &note);
        const overlay_request request = {samples[i].split, samples[i].index,
                                         .max_size = PICTURE_PIXELS, .route = note.route};
        status = overlay_make(pack, &request, &picture, error);
        if (status == NAVPACK_OK)
            put_figure(out, samples[i], &picture, note.caption);
    }
    buffer_put(out, "</div>\n");
    overlay_free(&picture);
    return status;
}
