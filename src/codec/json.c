/* cJSON finds the structure and unescapes the strings. Left to itself it also lets invalid UTF-8
 * through, silently ends a string at \u0000 or a bad escape, rejects NaN and lone surrogates, and
 * reads numbers by the locale and to 53 bits. So a first pass checks each string and lifts out
 * each number, editing a copy of the text in place so that positions stay true. */
#include "codec/json.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/number.h"
#include "codec/text_file.h"
#include "codec/utf8.h"

typedef struct parser {
    arena *memory;
    char *at; /* in the copy; after a failure, at its cause */
    const char *end;
    buffer numbers; /* each as it was written and a NUL, in the document's order */
    const char *next_number;
} parser;

static const char digits[] = "0123456789";

/* The code unit of a \uXXXX escape, or -1. */
static int32_t escaped_unit(const char *at)
{
    char hex[5] = "";
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    strncat(hex, at + 2, 4);
    return strspn(hex, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(hex, NULL, 16) : -1;
}

static navpack_status check_escape(parser *json, navpack_error *error)
{
    if (json->at[1] && strchr("\"\\/bfnrt", json->at[1])) {
        json->at += 2;
        return NAVPACK_OK;
    }
    const int32_t unit = escaped_unit(json->at);
    if (unit < 0)
        return FAIL_DATA(error, "a backslash starts no valid escape; write it as \\\\");
    if (utf8_is_high_surrogate(unit) && utf8_is_low_surrogate(escaped_unit(json->at + 6)))
        json->at += 6;
    else if (unit == 0 || utf8_is_high_surrogate(unit) || utf8_is_low_surrogate(unit))
        json->at[0] = VALUE_UNUSABLE_ESCAPE;
    json->at += 6;
    return NAVPACK_OK;
}

static navpack_status check_string(parser *json, navpack_error *error)
{
    for (json->at++; *json->at != '"';) {
        const uint8_t byte = (uint8_t)*json->at;
        if (json->at == json->end || byte == '\n' || byte == '\r')
            return FAIL_DATA(error, "a string has no closing quote");
        if (byte < 0x20)
            return FAIL_DATA(error, "a string holds %s (0x%02X)",
                             byte ? "an unescaped control character" : "a NUL character", byte);
        if (byte == '\\') {
            TRY(check_escape(json, error));
            continue;
        }
        const char *after = json->at + (byte < 0x80);
        if (byte >= 0x80 && utf8_next(&after, json->end) < 0)
            return FAIL_DATA(error, "the text is not UTF-8 (byte 0x%02X); save it as UTF-8", byte);
        json->at += after - json->at;
    }
    json->at++;
    return NAVPACK_OK;
}

/* The length of the number that starts at `text`, or 0 if it is malformed. */
static size_t number_length(const char *text)
{
    const char *at = text + (*text == '-');
    if (strncmp(at, "Infinity", 8) == 0 || strncmp(at, "NaN", 3) == 0)
        return (size_t)(at - text) + (*at == 'N' ? 3 : 8);
    size_t run = strspn(at, digits);
    if (run > 1 && *at == '0')
        return 0;
    if (run > 0 && at[run] == '.') {
        at += run + 1;
        run = strspn(at, digits);
    }
    if (run > 0 && (at[run] == 'e' || at[run] == 'E')) {
        at += run + 1;
        at += *at == '+' || *at == '-';
        run = strspn(at, digits);
    }
    return run > 0 ? (size_t)(at - text) + run : 0;
}

/* Leaves a zero and spaces in the number's place. */
static navpack_status lift_number(parser *json, navpack_error *error)
{
    const size_t length = number_length(json->at);
    if (length == 0 || (json->at[length] && !strchr(" \t\r\n,]}", json->at[length])))
        return FAIL_DATA(error, "not valid JSON at \"%.12s\"", json->at);
    buffer_append(&json->numbers, json->at, length);
    buffer_put_char(&json->numbers, '\0');
    memset(json->at, ' ', length);
    json->at[0] = '0';
    json->at += length;
    return NAVPACK_OK;
}

/* Names what other languages allow between strings, and JSON does not. */
static navpack_status check_habit(const char *at, navpack_error *error)
{
    if (*at == '#' || *at == '/')
        return FAIL_DATA(error, "not valid JSON: it cannot hold comments");
    if (*at == '\'')
        return FAIL_DATA(error, "not valid JSON: text needs double quotes");
    if (*at != ',')
        return NAVPACK_OK;
    const char next = at[1 + strspn(at + 1, " \t\r\n")];
    if (next == ']' || next == '}' || next == '\0')
        return FAIL_DATA(error, "not valid JSON: a comma has nothing after it");
    return NAVPACK_OK;
}

static navpack_status check_text(parser *json, navpack_error *error)
{
    int64_t depth = 0;
    size_t values = 0;
    while (json->at < json->end) {
        const uint8_t byte = (uint8_t)*json->at;
        if (byte == '"') {
            TRY(check_string(json, error));
        } else if ((byte >= '0' && byte <= '9') || byte == '-' || byte == 'N' || byte == 'I') {
            TRY(lift_number(json, error));
        } else if (byte >= 0x7f || (byte < 0x20 && byte != '\n' && byte != '\r' && byte != '\t')) {
            return FAIL_DATA(error, "not valid JSON: byte 0x%02X outside any string", byte);
        } else {
            TRY(check_habit(json->at, error));
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
            values += byte == ',' || byte == '[' || byte == '{';
            if (values > LIMIT_FILE_VALUES)
                return FAIL_DATA(error, "the JSON is over the limit of %zu values",
                                 LIMIT_FILE_VALUES);
            if (depth > LIMIT_JSON_DEPTH)
                return FAIL_DATA(error, "nested deeper than the limit of %d", LIMIT_JSON_DEPTH);
            json->at++;
        }
    }
    if (depth > 0)
        return FAIL_DATA(error, "the JSON is cut short: a bracket is never closed");
    return buffer_status(&json->numbers, error);
}

static bool convert_number(parser *json, value *out)
{
    const char *literal = json->next_number;
    const size_t length = strlen(literal);
    json->next_number += length + 1;
    int64_t integer;
    double real;
    if (!strpbrk(literal, ".eE") && number_parse_integer(literal, &integer))
        *out = value_from_integer(integer);
    else
        *out = value_from_real(number_parse_real(literal, &real) ? real : NAN);
    out->text = arena_copy(json->memory, literal, length);
    return out->text != NULL;
}

static bool convert_text(parser *json, const char *text, value *out)
{
    *out = (value){.kind = VALUE_TEXT, .count = strlen(text)};
    out->text = arena_copy(json->memory, text, out->count);
    return out->text != NULL;
}

static bool convert(parser *json, const cJSON *node, value *out);

static bool convert_members(parser *json, const cJSON *node, value *out)
{
    const bool keyed = cJSON_IsObject(node);
    const size_t count = (size_t)cJSON_GetArraySize(node) * (keyed ? 2 : 1);
    value *members = arena_alloc(json->memory, count, sizeof(value));
    value **items = arena_alloc(json->memory, count, sizeof(value *));
    if (!members || !items)
        return false;
    *out = (value){.kind = keyed ? VALUE_DICT : VALUE_LIST, .count = count, .items = items};
    for (size_t i = 0; i < count; i++)
        items[i] = &members[i];
    for (const cJSON *child = node->child; child; child = child->next) {
        if (keyed && !convert_text(json, child->string, members++))
            return false;
        if (!convert(json, child, members++))
            return false;
    }
    return true;
}

/* Fails only for lack of memory. */
static bool convert(parser *json, const cJSON *node, value *out)
{
    if (cJSON_IsNumber(node))
        return convert_number(json, out);
    if (cJSON_IsString(node))
        return convert_text(json, node->valuestring, out);
    if (cJSON_IsArray(node) || cJSON_IsObject(node))
        return convert_members(json, node, out);
    *out = value_from_integer(cJSON_IsTrue(node));
    out->kind = cJSON_IsBool(node) ? VALUE_BOOL : VALUE_NULL;
    return true;
}

static navpack_status parse_copy(parser *json, span original, value *out, navpack_error *error)
{
    char *copy = json->at;
    TRY(check_text(json, error));
    const char *stop = copy;
    cJSON *root = cJSON_ParseWithLengthOpts(copy, original.size + 1, &stop, true);
    if (!root) {
        const size_t offset = MIN((size_t)(stop - copy), original.size);
        json->at = copy + offset;
        if (offset == original.size)
            return FAIL_DATA(error, "the JSON ends too early");
        return FAIL_DATA(error, "not valid JSON at \"%.*s\"", (int)MIN(original.size - offset, 12),
                         (const char *)original.data + offset);
    }
    json->next_number = buffer_text(&json->numbers);
    const bool converted = convert(json, root, out);
    cJSON_Delete(root);
    return converted ? NAVPACK_OK : FAIL_MEMORY(error);
}

static json_location advance(json_location place, const char *from, const char *to)
{
    for (; from < to; from++)
        place = *from == '\n' ? (json_location){place.line + 1, 1}
                              : (json_location){place.line, place.column + 1};
    return place;
}

navpack_status json_parse(span text, json_location start, arena *memory, const value **out,
                          navpack_error *error)
{
    char *copy = arena_copy(memory, text.data, text.size);
    value *root = ARENA_NEW(memory, value, 1);
    if (!copy || !root)
        return FAIL_MEMORY(error);
    parser json = {.memory = memory, .at = copy, .end = copy + text.size};
    const navpack_status status = parse_copy(&json, text, root, error);
    buffer_free(&json.numbers);
    if (status == NAVPACK_ERROR_DATA) {
        const json_location place = advance(start, copy, json.at);
        error_prefix(error, "line %" PRIu64 ", column %" PRIu64, place.line, place.column);
    }
    *out = root;
    return status;
}

navpack_status json_read_file(const char *path, arena *memory, const value **out,
                              navpack_error *error)
{
    buffer text = {0};
    navpack_status status = text_file_read(path, &text, error);
    if (status == NAVPACK_OK) {
        status = json_parse(buffer_span(&text), JSON_START, memory, out, error);
        if (status != NAVPACK_OK)
            error_prefix(error, "%s", path);
    }
    buffer_free(&text);
    return text_file_explain(path, status, error);
}
