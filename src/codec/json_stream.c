#include "codec/json_stream.h"

#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "codec/signature.h"

enum { END_OF_FILE = -1 };

/* The state of the search for the end of one entry. */
typedef struct entry_scan {
    /* The bracket or colon that ends the entry, as a comma also does. 0 if the entry is not inside
     * an array or object. */
    char closing;
    bool in_string;
    bool escaped;     /* the previous byte was a backslash that starts an escape */
    bool multiline;   /* a line break follows its first bracket: it is pretty-printed */
    bool complete;    /* the entry's outermost bracket has been closed */
    int64_t depth;    /* open brackets */
    int64_t lists;    /* how many of the open brackets are '[' */
    size_t values;    /* commas and opening brackets, to estimate the number of values */
    size_t non_space; /* number of bytes that are not white space */
    char last;        /* the last byte that was not white space */
} entry_scan;

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static navpack_status fail_here(const json_stream *in, const char *cause, navpack_error *error)
{
    return FAIL_DATA(error, "%s: line %" PRIu64 ", column %" PRIu64 ": %s", in->path,
                     in->location.line, in->location.column, cause);
}

static void skip_byte(json_stream *in, int byte)
{
    in->location = json_location_next(in->location, (char)byte);
    text_file_consume(in->file, 1);
}

/* Skips white space and any bytes in `extra_skipped`. Sets `*byte` to the next byte, without
 * consuming it, or to END_OF_FILE. */
static navpack_status peek_after_space(json_stream *in, const char *extra_skipped, int *byte,
                                       navpack_error *error)
{
    for (;; skip_byte(in, *byte)) {
        span next;
        TRY(text_file_peek(in->file, &next, error));
        *byte = next.size ? *(const uint8_t *)next.data : END_OF_FILE;
        if (*byte <= 0 || (!is_space(*byte) && !strchr(extra_skipped, *byte)))
            return NAVPACK_OK;
    }
}

static bool value_may_follow(const entry_scan *state)
{
    return state->last == ':' || (state->lists > 0 && (state->last == '[' || state->last == ','));
}

/* Returns whether the entry ends just before `byte`, which is in the given column. */
static bool ends_before(const entry_scan *state, char byte, uint64_t column)
{
    if (state->complete)
        return true;
    if (state->non_space == 0)
        return false;
    if (state->closing)
        return !state->in_string && state->depth == 0 && (byte == ',' || byte == state->closing);
    if (byte == '\n')
        return state->in_string || state->depth <= 0;
    /* A '{' in column 1 starts a new entry, so that a truncated entry does not swallow the
     * following ones. The exception is a pretty-printed entry that expects a value here. */
    return byte == '{' && column == 1 && !(state->multiline && value_may_follow(state));
}

static void scan_byte(entry_scan *state, char byte)
{
    state->multiline |= byte == '\n' && state->non_space == 1;
    if (!is_space(byte)) {
        state->non_space++;
        state->last = byte;
    }
    if (state->in_string) {
        state->in_string = state->escaped || byte != '"';
        state->escaped = !state->escaped && byte == '\\';
    } else if (byte == '"') {
        state->in_string = true;
    } else if (byte == ',') {
        state->values++;
    } else if (byte == '{' || byte == '[') {
        state->depth++;
        state->values++;
        state->lists += byte == '[';
    } else if (byte == '}' || byte == ']') {
        state->lists -= byte == ']';
        state->complete = --state->depth <= 0;
    }
}

/* The fast path inside a string: scans a run of bytes that cannot end the string or the entry.
 * Returns the length of the run. */
static size_t scan_string_run(entry_scan *state, const char *bytes, size_t size)
{
    size_t count = 0;
    if (!state->in_string || state->escaped)
        return 0;
    while (count < size && (uint8_t)bytes[count] > '"' && bytes[count] != '\\')
        count++;
    state->non_space += count;
    if (count > 0)
        state->last = bytes[count - 1];
    return count;
}

/* Copies the next entry's text to `in->entry`. For `closing`, see entry_scan. */
static navpack_status read_entry(json_stream *in, char closing, navpack_error *error)
{
    entry_scan state = {.closing = closing};
    buffer_clear(&in->entry);
    in->start = in->location;
    for (bool ended = false; !ended;) {
        span next;
        TRY(text_file_peek(in->file, &next, error));
        const char *bytes = next.data;
        size_t taken = 0;
        for (; taken < next.size && !ends_before(&state, bytes[taken], in->location.column);
             taken++) {
            scan_byte(&state, bytes[taken]);
            in->location = json_location_next(in->location, bytes[taken]);
            const size_t plain = scan_string_run(&state, bytes + taken + 1, next.size - taken - 1);
            in->location.column += plain;
            taken += plain;
        }
        ended = taken < next.size || next.size == 0;
        if (in->entry.size + taken > LIMIT_ENTRY_BYTES)
            return FAIL_DATA(error,
                             "%s: line %" PRIu64 ": the entry is over the limit of %zu bytes",
                             in->path, in->start.line, LIMIT_ENTRY_BYTES);
        if (state.values > LIMIT_ENTRY_VALUES)
            return FAIL_DATA(error,
                             "%s: line %" PRIu64 ": the entry is over the limit of %zu values",
                             in->path, in->start.line, LIMIT_ENTRY_VALUES);
        buffer_append(&in->entry, bytes, taken);
        text_file_consume(in->file, taken);
    }
    while (in->entry.size > 0 && is_space(in->entry.data[in->entry.size - 1]))
        buffer_truncate(&in->entry, in->entry.size - 1);
    in->count++;
    return buffer_status(&in->entry, error);
}

static navpack_status close_array(json_stream *in, navpack_error *error)
{
    int byte;
    skip_byte(in, ']');
    in->state = in->in_object ? JSON_STREAM_OBJECT : JSON_STREAM_CLOSED;
    if (in->in_object)
        return NAVPACK_END;
    TRY(peek_after_space(in, "", &byte, error));
    return byte == END_OF_FILE ? NAVPACK_END : fail_here(in, "text follows the JSON array", error);
}

static navpack_status next_in_array(json_stream *in, navpack_error *error)
{
    int byte;
    TRY(peek_after_space(in, "", &byte, error));
    if (byte == ']')
        return close_array(in, error);
    if (in->count > 0 && byte != END_OF_FILE) {
        if (byte != ',')
            return fail_here(in, "expected a comma or the array's closing bracket", error);
        skip_byte(in, byte);
        TRY(peek_after_space(in, "", &byte, error));
    }
    if (byte == END_OF_FILE)
        return fail_here(in, "the JSON is cut short: the array is never closed", error);
    if (byte == ',' || byte == ']')
        return fail_here(in, "a comma has no entry after it", error);
    return read_entry(in, ']', error);
}

navpack_status json_stream_next(json_stream *in, navpack_error *error)
{
    if (in->state == JSON_STREAM_CLOSED || in->state == JSON_STREAM_OBJECT)
        return NAVPACK_END;
    if (in->state == JSON_STREAM_ARRAY)
        return next_in_array(in, error);
    /* Joining files with `cat` leaves their byte-order marks between entries, so skip those too. */
    int byte;
    TRY(peek_after_space(in, "\xef\xbb\xbf", &byte, error));
    return byte == END_OF_FILE ? NAVPACK_END : read_entry(in, 0, error);
}

/* Fails if the file starts with the signature of another format. The file is accepted if a later
 * line looks like an entry, because --skip-bad can then skip the first line. */
static navpack_status check_signature(const json_stream *in, navpack_error *error)
{
    span start;
    TRY(text_file_peek(in->file, &start, error));
    const char *description = signature_describe(start);
    if (description && !memmem(start.data, start.size, "\n{", 2))
        return FAIL_DATA(error, "%s: expected text, found %s", in->path, description);
    return NAVPACK_OK;
}

navpack_status json_stream_open(json_stream *in, const char *path, navpack_error *error)
{
    *in = (json_stream){.path = path, .location = JSON_START};
    TRY(text_file_open(&in->file, path, error));
    TRY(check_signature(in, error));
    int byte;
    TRY(peek_after_space(in, "", &byte, error));
    if (byte == '[') {
        in->state = JSON_STREAM_ARRAY;
        skip_byte(in, byte);
    }
    return NAVPACK_OK;
}

bool json_stream_enter_object(json_stream *in)
{
    int byte;
    if (in->state != JSON_STREAM_SEQUENCE || peek_after_space(in, "", &byte, NULL) != NAVPACK_OK ||
        byte != '{')
        return false;
    skip_byte(in, byte);
    in->state = JSON_STREAM_OBJECT;
    in->in_object = true;
    return true;
}

/* Consumes the byte `wanted` and the white space around it, and peeks at the following byte. */
static navpack_status expect_byte(json_stream *in, int wanted, int *next, navpack_error *error)
{
    TRY(peek_after_space(in, "", next, error));
    if (*next != wanted)
        return fail_here(in, "the JSON object is cut short or damaged", error);
    skip_byte(in, wanted);
    return peek_after_space(in, "", next, error);
}

navpack_status json_stream_next_key(json_stream *in, navpack_error *error)
{
    int byte;
    TRY(peek_after_space(in, "", &byte, error));
    if (byte == '}') {
        TRY(expect_byte(in, '}', &byte, error));
        if (in->nested) {
            in->nested = false;
            in->members = 1;
            return NAVPACK_END;
        }
        return byte == END_OF_FILE ? NAVPACK_END
                                   : fail_here(in, "text follows the JSON object", error);
    }
    if (in->members++ > 0)
        TRY(expect_byte(in, ',', &byte, error));
    return read_entry(in, ':', error);
}

navpack_status json_stream_next_value(json_stream *in, navpack_error *error)
{
    int byte;
    TRY(expect_byte(in, ':', &byte, error));
    if (byte != '[')
        return read_entry(in, '}', error);
    skip_byte(in, byte);
    in->state = JSON_STREAM_ARRAY;
    in->count = 0;
    return NAVPACK_OK;
}

navpack_status json_stream_parse(const json_stream *in, arena *memory, const value **out,
                                 navpack_error *error)
{
    TRY_AT(json_parse(buffer_span(&in->entry), in->start, memory, out, error), error, "%s",
           in->path);
    return NAVPACK_OK;
}

navpack_status json_stream_read_key(json_stream *in, arena *memory, const char **out,
                                    navpack_error *error)
{
    const value *key;
    TRY(json_stream_next_key(in, error));
    TRY(json_stream_parse(in, memory, &key, error));
    TRY_AT(value_text(key, out, error), error, "%s: line %" PRIu64 ": a key", in->path,
           in->start.line);
    return NAVPACK_OK;
}

navpack_status json_stream_read_value(json_stream *in, arena *memory, const value **out,
                                      navpack_error *error)
{
    int byte;
    TRY(expect_byte(in, ':', &byte, error));
    TRY(read_entry(in, '}', error));
    return json_stream_parse(in, memory, out, error);
}

navpack_status json_stream_enter_value(json_stream *in, arena *memory, const value **out,
                                       navpack_error *error)
{
    int byte;
    TRY(expect_byte(in, ':', &byte, error));
    if (byte != '{') {
        TRY(read_entry(in, '}', error));
        return json_stream_parse(in, memory, out, error);
    }
    skip_byte(in, byte);
    in->nested = true;
    in->members = 0;
    *out = NULL;
    return NAVPACK_OK;
}

navpack_status json_stream_open_member(json_stream *in, const char *path, uint64_t member,
                                       navpack_error *error)
{
    TRY(json_stream_open(in, path, error));
    navpack_status status = json_stream_enter_object(in) ? NAVPACK_OK : NAVPACK_END;
    while (status == NAVPACK_OK && in->members < member) {
        while (in->state == JSON_STREAM_ARRAY) {
            if ((status = json_stream_next(in, error)) < 0)
                return status;
        }
        status = json_stream_next_key(in, error);
        if (status == NAVPACK_OK)
            status = json_stream_next_value(in, error);
    }
    if (status >= 0 && in->state != JSON_STREAM_ARRAY)
        return FAIL_DATA(error, "%s: the file changed while it was read", path);
    return status;
}

void json_stream_close(json_stream *in)
{
    text_file_close(in->file);
    buffer_free(&in->entry);
    *in = (json_stream){0};
}
