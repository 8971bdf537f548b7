#include "codec/json_write.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "codec/utf8.h"

/* Appends `text` as a JSON string. json_parse replaces the backslash of an escape that C strings
 * cannot hold, such as \u0000, with the byte VALUE_UNUSABLE_ESCAPE. Set `parsed` to write such text
 * back as it was. */
static void put_quoted(buffer *out, const char *text, bool parsed)
{
    const char *end = text + strlen(text);
    buffer_put_char(out, '"');
    for (const char *cursor = text; cursor < end;) {
        const char *start = cursor;
        const int32_t code = utf8_next(&cursor, end);
        if (code < 0)
            buffer_put(out, parsed && *start == VALUE_UNUSABLE_ESCAPE ? "\\" : "\\ufffd");
        else if (code == '"' || code == '\\')
            buffer_format(out, "\\%c", code);
        else if (code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029)
            buffer_format(out, "\\u%04x", (unsigned)code);
        else
            buffer_append(out, start, (size_t)(cursor - start));
    }
    buffer_put_char(out, '"');
}

static void put_line_break(const json_writer *json)
{
    buffer_format(json->out, "\n%*s", 2 * json->depth, "");
}

/* Writes what comes before a value: a comma, a line break and the key, each only if needed. */
static void start_member(json_writer *json, const char *key)
{
    if (json->depth > 0 && json->has_members)
        buffer_put(json->out, json->depth <= json->indented_levels ? "," : ", ");
    if (json->depth > 0 && json->depth <= json->indented_levels)
        put_line_break(json);
    json->has_members = true;
    if (key) {
        put_quoted(json->out, key, true);
        buffer_put(json->out, ": ");
    }
}

void json_open(json_writer *json, const char *key, char bracket)
{
    start_member(json, key);
    buffer_put_char(json->out, bracket);
    json->depth++;
    json->has_members = false;
}

void json_close(json_writer *json, char bracket)
{
    if (json->depth-- <= json->indented_levels && json->has_members)
        put_line_break(json);
    buffer_put_char(json->out, bracket);
    json->has_members = true;
}

void json_raw(json_writer *json, const char *key, const char *text)
{
    start_member(json, key);
    buffer_put(json->out, text);
}

void json_text(json_writer *json, const char *key, const char *text)
{
    json_raw(json, key, text ? "" : "null");
    if (text)
        put_quoted(json->out, text, false);
}

void json_integer(json_writer *json, const char *key, int64_t number)
{
    start_member(json, key);
    buffer_format(json->out, "%" PRId64, number);
}

void json_count(json_writer *json, const char *key, uint64_t number)
{
    start_member(json, key);
    buffer_format(json->out, "%" PRIu64, number);
}

void json_bool(json_writer *json, const char *key, bool truth)
{
    json_raw(json, key, truth ? "true" : "false");
}

void json_real(json_writer *json, const char *key, double number)
{
    char text[NUMBER_TEXT_SIZE];
    json_raw(json, key, isfinite(number) ? number_format(text, number) : "null");
}

static void write_members(json_writer *json, const char *key, const value *item)
{
    const bool keyed = item->kind == VALUE_DICT;
    json_open(json, key, keyed ? '{' : '[');
    for (size_t i = keyed; i < item->count; i += 1 + keyed)
        json_value(json, keyed ? item->items[i - 1]->text : NULL, item->items[i]);
    json_close(json, keyed ? '}' : ']');
}

void json_value(json_writer *json, const char *key, const value *item)
{
    if (value_is(item, VALUE_LIST) || value_is(item, VALUE_DICT)) {
        write_members(json, key, item);
    } else if (value_is(item, VALUE_TEXT)) {
        start_member(json, key);
        put_quoted(json->out, item->text, true);
    } else if (value_is(item, VALUE_BOOL)) {
        json_bool(json, key, item->integer != 0);
    } else {
        json_raw(json, key,
                 value_is(item, VALUE_NUMBER) && isfinite(item->real) ? item->text : "null");
    }
}

const char *json_to_text(const value *item, buffer *out)
{
    buffer_clear(out);
    json_value(&(json_writer){.out = out}, NULL, item);
    return buffer_text(out);
}
