#include "codec/pnm.h"

#include <string.h>

enum { MAGIC_BYTES = 2, MAX_DIGITS = 9, RGB = 3 };

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool pnm_file_is(span bytes)
{
    const uint8_t *start = bytes.data;
    return bytes.size > MAGIC_BYTES && start[0] == 'P' && (start[1] == '5' || start[1] == '6') &&
           (is_space(start[2]) || start[2] == '#');
}

/* Reads the header's next number, skipping white space and comments. Returns 0 if there is no valid
 * number. */
static unsigned read_number(const uint8_t **cursor, const uint8_t *end)
{
    for (bool in_comment = false; *cursor < end; ++*cursor) {
        in_comment = **cursor == '#' || (in_comment && **cursor != '\n' && **cursor != '\r');
        if (!in_comment && !is_space(**cursor))
            break;
    }
    unsigned number = 0;
    for (int digits = 0; *cursor < end && **cursor >= '0' && **cursor <= '9'; ++*cursor) {
        if (++digits > MAX_DIGITS)
            return 0;
        number = number * 10 + (unsigned)(**cursor - '0');
    }
    return number;
}

static size_t sample_count(const pnm_file *file)
{
    return (size_t)file->width * (size_t)file->height * (size_t)file->channels;
}

static unsigned sample_at(const pnm_file *file, size_t index)
{
    const uint8_t *cursor = file->samples + index * file->sample_bytes;
    return file->sample_bytes == 1 ? cursor[0] : (unsigned)cursor[0] << 8 | cursor[1];
}

/* Locates the pixel data and checks its size. `cursor` points to the single white space character
 * that ends the header. */
static navpack_status find_samples(pnm_file *file, const uint8_t *cursor, const uint8_t *end,
                                   navpack_error *error)
{
    const size_t expected = sample_count(file) * file->sample_bytes;
    /* A header written on Windows may end in CRLF. Only the file's size shows whether the LF
     * belongs to the header or is the first sample. */
    const bool has_crlf =
        (size_t)(end - cursor) > expected + 1 && cursor[0] == '\r' && cursor[1] == '\n';
    file->samples = cursor + 1 + has_crlf;
    const size_t actual = (size_t)(end - file->samples);
    const bool has_final_newline = actual == expected + 1 && end[-1] == '\n';
    if (actual != expected && !has_final_newline)
        return FAIL_DATA(error, "it is %s: it has %zu bytes of pixels, but its header promises %zu",
                         actual < expected ? "cut short" : "too long", actual, expected);
    return NAVPACK_OK;
}

static navpack_status inspect(span bytes, pnm_file *out, navpack_error *error)
{
    const uint8_t *start = bytes.data, *cursor = start + MAGIC_BYTES, *end = start + bytes.size;
    const unsigned width = read_number(&cursor, end), height = read_number(&cursor, end),
                   white = read_number(&cursor, end);
    if (width == 0 || height == 0 || white == 0 || white > UINT16_MAX || cursor == end ||
        !is_space(*cursor))
        return FAIL_DATA(error, "its header needs a width, a height, and a maximum value from 1 to "
                                "65535");
    TRY(image_check_size(width, height, error));
    *out = (pnm_file){.width = (int)width,
                      .height = (int)height,
                      .channels = start[1] == '5' ? 1 : RGB,
                      .white = white,
                      .sample_bytes = white > UINT8_MAX ? 2 : 1};
    TRY(find_samples(out, cursor, end, error));
    for (size_t i = 0; i < sample_count(out); i++)
        out->brightest = MAX(out->brightest, sample_at(out, i));
    if (out->brightest > white)
        return FAIL_DATA(error, "it holds the value %u, but its header gives a maximum of %u",
                         out->brightest, white);
    return NAVPACK_OK;
}

navpack_status pnm_file_inspect(span bytes, pnm_file *out, navpack_error *error)
{
    TRY_AT(inspect(bytes, out, error), error, "the %s cannot be decoded",
           ((const char *)bytes.data)[1] == '5' ? "PGM" : "PPM");
    return NAVPACK_OK;
}

/* Scales a sample to 8 bits. Full-range 16-bit samples keep their high byte, so that they give the
 * same pixels as the equivalent PNG. */
static uint8_t to_byte(unsigned sample, unsigned white)
{
    if (white == UINT8_MAX)
        return (uint8_t)sample;
    return (uint8_t)(white == UINT16_MAX ? sample >> 8 : (sample * UINT8_MAX + white / 2) / white);
}

void pnm_file_decode(const pnm_file *file, const image *out)
{
    enum { RUN_PIXELS = 1024 };
    uint8_t run[RUN_PIXELS * RGB];
    const size_t pixels = (size_t)file->width * (size_t)file->height;
    const size_t channels = (size_t)file->channels;
    for (size_t first = 0; first < pixels; first += RUN_PIXELS) {
        const size_t count = MIN(pixels - first, RUN_PIXELS);
        for (size_t i = 0; i < count * channels; i++)
            run[i] = to_byte(sample_at(file, first * channels + i), file->white);
        image_convert_channels(out->pixels + first * (size_t)out->channels, out->channels, run,
                               file->channels, count);
    }
}

void pnm_file_decode_values(const pnm_file *file, void *out)
{
    if (file->sample_bytes == 1) {
        memcpy(out, file->samples, sample_count(file));
        return;
    }
    for (size_t i = 0; i < sample_count(file); i++)
        memcpy((char *)out + 2 * i, &(uint16_t){(uint16_t)sample_at(file, i)}, sizeof(uint16_t));
}
