/* cJSON parses the structure and unescapes the strings, but it cannot be used alone. It accepts
 * invalid UTF-8, silently ends a string at \u0000 or at a bad escape, rejects NaN and lone
 * surrogates, parses numbers according to the locale, and keeps only 53 bits of an integer.
 *
 * So parsing has three passes. The first validates each string, and moves each number to a side
 * list, leaving a 0 for cJSON. It edits a copy of the text without changing its length, so that
 * error locations stay correct. The second is cJSON's. The third converts cJSON's tree to values,
 * taking the numbers from the list. */
#include "codec/json.h"

#include <cJSON.h>
#include <errno.h>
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
    char *cursor; /* position in the copy; after a failure, the error's location */
    const char *end;
    buffer numbers;          /* the text of each number, NUL-terminated, in document order */
    const char *next_number; /* the next of `numbers` for the third pass to use */
} parser;

static const char digits[] = "0123456789";

/* Returns the UTF-16 code unit of the \uXXXX escape at `cursor`, or -1 if there is no such
 * escape. */
static int32_t escaped_unit(const char *cursor)
{
    char hex[5] = "";
    if (cursor[0] != '\\' || cursor[1] != 'u')
        return -1;
    strncat(hex, cursor + 2, 4);
    return strspn(hex, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(hex, NULL, 16) : -1;
}

/* Validates the escape at the cursor and moves past it. Marks \u0000 and lone surrogates with
 * VALUE_UNUSABLE_ESCAPE, so that they are only an error if the string is used. */
static navpack_status check_escape(parser *json, navpack_error *error)
{
    if (json->cursor[1] && strchr("\"\\/bfnrt", json->cursor[1])) {
        json->cursor += 2;
        return NAVPACK_OK;
    }
    const int32_t unit = escaped_unit(json->cursor);
    if (unit < 0)
        return FAIL_DATA(error, "a backslash starts no valid escape; write it as \\\\");
    if (utf8_is_high_surrogate(unit) && utf8_is_low_surrogate(escaped_unit(json->cursor + 6)))
        json->cursor += 6;
    else if (unit == 0 || utf8_is_high_surrogate(unit) || utf8_is_low_surrogate(unit))
        json->cursor[0] = VALUE_UNUSABLE_ESCAPE;
    json->cursor += 6;
    return NAVPACK_OK;
}

static navpack_status check_string(parser *json, navpack_error *error)
{
    for (json->cursor++; *json->cursor != '"';) {
        const uint8_t byte = (uint8_t)*json->cursor;
        if (json->cursor == json->end || byte == '\n' || byte == '\r')
            return FAIL_DATA(error, "a string has no closing quote");
        if (byte < 0x20)
            return FAIL_DATA(error, "a string holds %s (0x%02X)",
                             byte ? "an unescaped control character" : "a NUL character", byte);
        if (byte == '\\') {
            TRY(check_escape(json, error));
            continue;
        }
        const char *after = json->cursor + (byte < 0x80);
        if (byte >= 0x80 && utf8_next(&after, json->end) < 0)
            return FAIL_DATA(error, "the text is not UTF-8 (byte 0x%02X); save it as UTF-8", byte);
        json->cursor += after - json->cursor;
    }
    json->cursor++;
    return NAVPACK_OK;
}

/* Returns the length of the number that starts at `text`, or 0 if the number is malformed. */
static size_t number_length(const char *text)
{
    const char *cursor = text + (*text == '-');
    if (strncmp(cursor, "Infinity", 8) == 0 || strncmp(cursor, "NaN", 3) == 0)
        return (size_t)(cursor - text) + (*cursor == 'N' ? 3 : 8);
    size_t run = strspn(cursor, digits);
    if (run > 1 && *cursor == '0')
        return 0;
    if (run > 0 && cursor[run] == '.') {
        cursor += run + 1;
        run = strspn(cursor, digits);
    }
    if (run > 0 && (cursor[run] == 'e' || cursor[run] == 'E')) {
        cursor += run + 1;
        cursor += *cursor == '+' || *cursor == '-';
        run = strspn(cursor, digits);
    }
    return run > 0 ? (size_t)(cursor - text) + run : 0;
}

/* Appends the number at the cursor to `numbers`, and overwrites it with a 0 padded by spaces. */
static navpack_status extract_number(parser *json, navpack_error *error)
{
    const size_t length = number_length(json->cursor);
    if (length == 0 || (json->cursor[length] && !strchr(" \t\r\n,]}", json->cursor[length])))
        return FAIL_DATA(error, "not valid JSON at \"%.12s\"", json->cursor);
    buffer_append(&json->numbers, json->cursor, length);
    buffer_put_char(&json->numbers, '\0');
    memset(json->cursor, ' ', length);
    json->cursor[0] = '0';
    json->cursor += length;
    return NAVPACK_OK;
}

/* Gives a specific error for syntax that other languages allow but JSON does not: comments, single
 * quotes and trailing commas. */
static navpack_status reject_foreign_syntax(const char *cursor, navpack_error *error)
{
    if (*cursor == '#' || *cursor == '/')
        return FAIL_DATA(error, "not valid JSON: it cannot hold comments");
    if (*cursor == '\'')
        return FAIL_DATA(error, "not valid JSON: text needs double quotes");
    if (*cursor != ',')
        return NAVPACK_OK;
    const char next = cursor[1 + strspn(cursor + 1, " \t\r\n")];
    if (next == ']' || next == '}' || next == '\0')
        return FAIL_DATA(error, "not valid JSON: a comma has nothing after it");
    return NAVPACK_OK;
}

/* The first pass. It also enforces the limits on depth and on the number of values. */
static navpack_status check_text(parser *json, navpack_error *error)
{
    int64_t depth = 0;
    size_t values = 0;
    while (json->cursor < json->end) {
        const uint8_t byte = (uint8_t)*json->cursor;
        if (byte == '"') {
            TRY(check_string(json, error));
        } else if ((byte >= '0' && byte <= '9') || byte == '-' || byte == 'N' || byte == 'I') {
            TRY(extract_number(json, error));
        } else if (byte >= 0x7f || (byte < 0x20 && byte != '\n' && byte != '\r' && byte != '\t')) {
            return FAIL_DATA(error, "not valid JSON: byte 0x%02X outside any string", byte);
        } else {
            TRY(reject_foreign_syntax(json->cursor, error));
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
            values += byte == ',' || byte == '[' || byte == '{';
            if (values > LIMIT_FILE_VALUES)
                return FAIL_DATA(error, "the JSON is over the limit of %zu values",
                                 LIMIT_FILE_VALUES);
            if (depth > LIMIT_JSON_DEPTH)
                return FAIL_DATA(error, "nested deeper than the limit of %d", LIMIT_JSON_DEPTH);
            json->cursor++;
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

/* Converts a cJSON node to a value. Returns false only if memory runs out. */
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
    char *copy = json->cursor;
    TRY(check_text(json, error));
    const char *stop = copy;
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(copy, original.size + 1, &stop, true);
    /* cJSON returns NULL both for a syntax error and for a failed malloc. */
    if (!root && errno == ENOMEM)
        return FAIL_MEMORY(error);
    if (!root) {
        const size_t offset = MIN((size_t)(stop - copy), original.size);
        json->cursor = copy + offset;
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

static json_location location_after(json_location location, const char *from, const char *to)
{
    for (; from < to; from++)
        location = json_location_next(location, *from);
    return location;
}

navpack_status json_parse(span text, json_location start, arena *memory, const value **out,
                          navpack_error *error)
{
    char *copy = arena_copy(memory, text.data, text.size);
    value *root = ARENA_NEW(memory, value, 1);
    if (!copy || !root)
        return FAIL_MEMORY(error);
    parser json = {.memory = memory, .cursor = copy, .end = copy + text.size};
    const navpack_status status = parse_copy(&json, text, root, error);
    buffer_free(&json.numbers);
    if (status == NAVPACK_ERROR_DATA) {
        const json_location location = location_after(start, copy, json.cursor);
        error_prefix(error, "line %" PRIu64 ", column %" PRIu64, location.line, location.column);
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
