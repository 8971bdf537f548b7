#include "codec/text_file.h"

#include <assert.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "codec/gzip.h"
#include "codec/signature.h"
#include "os/file.h"

#define CHUNK_BYTES (32 * KIB)

/* Two bytes of UTF-16 become at most three bytes of UTF-8. */
#define CONVERTED_BYTES (CHUNK_BYTES / 2 * 3)

struct text_file {
    file_path path;
    gzip_reader source;
    uint64_t chunk_start, chunk_end; /* the chunk's offsets in the file on disk */
    const char *signature;           /* the other format that the file's start resembles, or NULL */
    char line_end;                   /* '\n' or '\r' */
    bool is_utf16;
    iconv_t converter;
    /* Bytes left at the start of `raw` because the previous chunk ended inside a character. */
    size_t carried;
    span chunk;      /* the current chunk, as UTF-8 */
    size_t consumed; /* bytes of `chunk` that have been consumed */
    char raw[CHUNK_BYTES];
    char converted[CONVERTED_BYTES];
};

static navpack_status read_raw(text_file *file, size_t *size, navpack_error *error)
{
    size_t got;
    TRY_AT(gzip_read(&file->source, file->raw + file->carried, CHUNK_BYTES - file->carried, &got,
                     error),
           error, "%s", file->path.text);
    file->chunk_start = file->chunk_end;
    file->chunk_end = file->source.file.position;
    *size = file->carried + got;
    return NAVPACK_OK;
}

static navpack_status convert_chunk(text_file *file, size_t size, navpack_error *error)
{
    file->consumed = 0;
    file->chunk = (span){file->raw, size};
    if (!file->is_utf16)
        return NAVPACK_OK;
    char *in = file->raw, *out = file->converted;
    size_t left = size, room = CONVERTED_BYTES;
    /* Replace a lone surrogate with a byte that is invalid in UTF-8. Then only the entry that
     * contains it fails, not the whole file. */
    while (iconv(file->converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ) {
        *out++ = '\xed', room--;
        in += 2, left -= 2;
    }
    if (left > 0 && size < CHUNK_BYTES)
        return FAIL_DATA(error, "%s: the UTF-16 text is cut short", file->path.text);
    memmove(file->raw, in, left);
    file->carried = left;
    file->chunk = (span){file->converted, CONVERTED_BYTES - room};
    return NAVPACK_OK;
}

/* Returns iconv's name for the text's encoding if that is UTF-16, or else NULL. Without a
 * byte-order mark, UTF-16 is recognized by the zero byte in its first character, assumed to be
 * ASCII. */
static const char *utf16_name(const uint8_t *start, size_t size)
{
    if (size < 2)
        return NULL;
    if ((start[0] == 0xff && start[1] == 0xfe) || (start[0] != 0 && start[1] == 0))
        return "UTF-16LE";
    if ((start[0] == 0xfe && start[1] == 0xff) || (start[0] == 0 && start[1] != 0))
        return "UTF-16BE";
    return NULL;
}

char text_line_end(span text)
{
    const char *first = memchr(text.data, '\r', text.size);
    const bool more_follows = first && first + 1 < (const char *)text.data + text.size;
    return more_follows && !memchr(text.data, '\n', text.size) ? '\r' : '\n';
}

static navpack_status fail_not_text(const char *path, const char *description, navpack_error *error)
{
    return FAIL_DATA(error, "%s: expected text, found %s", path, description);
}

static navpack_status start_reading(text_file *file, const char *path, navpack_error *error)
{
    TRY(gzip_open(&file->source, path, error));
    TRY(file_path_format(&file->path, error, "%s", path));
    size_t size;
    TRY(read_raw(file, &size, error));
    /* A signature alone could be a coincidence. Reject the file now only if it also has a NUL,
     * which no text format allows, or if it is a Git LFS or git-annex pointer. */
    const span start = {file->raw, size};
    file->signature = signature_describe(start);
    if (file->signature && (memchr(file->raw, '\0', size) || signature_is_pointer(start)))
        return fail_not_text(path, file->signature, error);

    const char *encoding = utf16_name(start.data, size);
    if (encoding) {
        file->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)file->converter == -1)
            return FAIL_SYSTEM(error, "convert UTF-16", path);
        file->is_utf16 = true;
    }
    TRY(convert_chunk(file, size, error));
    file->line_end = text_line_end(file->chunk);
    if (file->chunk.size >= 3 && memcmp(file->chunk.data, "\xef\xbb\xbf", 3) == 0)
        file->consumed = 3;
    return NAVPACK_OK;
}

navpack_status text_file_open(text_file **out, const char *path, navpack_error *error)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return FAIL_MEMORY(error);
    const navpack_status status = start_reading(*out, path, error);
    if (status != NAVPACK_OK) {
        text_file_close(*out);
        *out = NULL;
    }
    return status;
}

void text_file_close(text_file *file)
{
    if (!file)
        return;
    gzip_close(&file->source);
    if (file->is_utf16)
        iconv_close(file->converter);
    free(file);
}

navpack_status text_file_peek(text_file *file, span *next, navpack_error *error)
{
    if (file->consumed == file->chunk.size) {
        size_t size;
        TRY(read_raw(file, &size, error));
        TRY(convert_chunk(file, size, error));
    }
    *next =
        (span){(const char *)file->chunk.data + file->consumed, file->chunk.size - file->consumed};
    return NAVPACK_OK;
}

void text_file_consume(text_file *file, size_t size)
{
    assert(size <= file->chunk.size - file->consumed);
    file->consumed += size;
}

navpack_status text_file_line(text_file *file, buffer *line, navpack_error *error)
{
    buffer_clear(line);
    for (const char *newline = NULL; !newline;) {
        span next;
        TRY(text_file_peek(file, &next, error));
        if (next.size == 0 && line->size == 0 && !line->failed)
            return NAVPACK_END;
        if (next.size == 0)
            break;
        newline = memchr(next.data, file->line_end, next.size);
        const size_t size = newline ? (size_t)(newline - (const char *)next.data) : next.size;
        if (line->size + size > LIMIT_ENTRY_BYTES)
            return FAIL_DATA(error, "%s: a line is longer than the limit of %zu bytes",
                             file->path.text, LIMIT_ENTRY_BYTES);
        buffer_append(line, next.data, size);
        text_file_consume(file, size + (newline != NULL));
    }
    if (line->size > 0 && line->data[line->size - 1] == '\r')
        buffer_truncate(line, line->size - 1);
    return buffer_status(line, error);
}

double text_file_fraction(const text_file *file)
{
    const double within = file->chunk.size ? (double)file->consumed / (double)file->chunk.size : 1;
    const double offset =
        (double)file->chunk_start + within * (double)(file->chunk_end - file->chunk_start);
    const uint64_t size = file->source.file.size;
    return size ? MIN(offset / (double)size, 1) : 1;
}

static navpack_status read_rest(text_file *file, buffer *out, navpack_error *error)
{
    span next;
    do {
        TRY(text_file_peek(file, &next, error));
        if (file->source.file.size > LIMIT_FILE_BYTES || out->size + next.size > LIMIT_FILE_BYTES)
            return FAIL_DATA(error, "%s: the file is larger than the limit of %zu bytes",
                             file->path.text, LIMIT_FILE_BYTES);
        buffer_append(out, next.data, next.size);
        text_file_consume(file, next.size);
    } while (next.size > 0);
    return buffer_status(out, error);
}

navpack_status text_file_read(const char *path, buffer *out, navpack_error *error)
{
    text_file *file;
    TRY(text_file_open(&file, path, error));
    buffer_clear(out);
    const navpack_status status = read_rest(file, out, error);
    text_file_close(file);
    return status;
}

navpack_status text_file_explain(const char *path, navpack_status status, navpack_error *error)
{
    text_file *file;
    const bool rejected = status == NAVPACK_ERROR_DATA || status == NAVPACK_ERROR_USAGE;
    if (!rejected || text_file_open(&file, path, NULL) != NAVPACK_OK)
        return status;
    if (file->signature)
        status = fail_not_text(path, file->signature, error);
    text_file_close(file);
    return status;
}
