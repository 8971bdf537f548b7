#include "codec/png_file.h"

#include <libdeflate.h>

#include "codec/image.h"
#include "codec/png_chunk.h"
#include "codec/signature.h"

enum { SIGNATURE_BYTES = 8, HEADER_BYTES = 13, DEFLATE_MAX_RATIO = 1032, LOWER_CASE_BIT = 0x20 };

static navpack_status check_signature(span bytes, navpack_error *error)
{
    if (bytes.size == 0)
        return FAIL_DATA(error, "expected a PNG image, found an empty file");
    if (memcmp(bytes.data, "\x89PNG\r\n\x1a\n", MIN(bytes.size, SIGNATURE_BYTES)) == 0)
        return NAVPACK_OK;
    const char *description = signature_describe(bytes);
    return FAIL_DATA(error, "expected a PNG image, found %s",
                     description ? description : "other data");
}

/* Returns 0 for a combination of colour type and bit depth that PNG does not allow. */
static int bits_per_pixel(int colour_type, int depth)
{
    const bool narrow = depth == 1 || depth == 2 || depth == 4;
    const int wide = depth == 8 || depth == 16 ? depth : 0;
    switch (colour_type) {
    case COLOUR_GREY: return narrow ? depth : wide;
    case COLOUR_PALETTE: return narrow || depth == 8 ? depth : 0;
    case COLOUR_GREY_ALPHA: return 2 * wide;
    case COLOUR_RGB: return 3 * wide;
    case COLOUR_RGBA: return 4 * wide;
    default: return 0;
    }
}

static navpack_status read_header(const uint8_t *chunk, png_file *out, navpack_error *error)
{
    if (!chunk_is(chunk, "IHDR") || chunk_number(chunk) != HEADER_BYTES)
        return FAIL_DATA(error, "the PNG does not start with its header");
    const uint8_t *data = chunk + CHUNK_DATA_OFFSET;
    const uint32_t width = chunk_number(data), height = chunk_number(data + 4);
    if (width == 0 || height == 0 || !bits_per_pixel(data[9], data[8]) || data[10] != 0 ||
        data[11] != 0 || data[12] > 1)
        return FAIL_DATA(error, "the PNG's header is not valid");
    TRY(image_check_size(width, height, error));
    out->width = (int)width;
    out->height = (int)height;
    out->bit_depth = data[8];
    out->colour_type = data[9];
    out->interlaced = data[12];
    return NAVPACK_OK;
}

static navpack_status check_chunk(span bytes, size_t offset, navpack_error *error)
{
    const uint8_t *start = bytes.data;
    if (offset + CHUNK_OVERHEAD > bytes.size ||
        chunk_number(start + offset) > bytes.size - offset - CHUNK_OVERHEAD)
        return FAIL_DATA(error, "the PNG is cut short: it ends after %zu bytes", bytes.size);
    const size_t length = chunk_number(start + offset);
    if (libdeflate_crc32(0, start + offset + CHUNK_TYPE_OFFSET, length + 4) !=
        chunk_number(start + offset + CHUNK_DATA_OFFSET + length))
        return FAIL_DATA(error, "the PNG is damaged: the chunk at byte %zu fails its checksum",
                         offset);
    return NAVPACK_OK;
}

/* A chunk whose type starts with a capital letter is critical: the image cannot be decoded without
 * understanding it. Between IHDR and IEND, only PLTE and IDAT are expected. */
static bool is_unexpected_critical_chunk(const uint8_t *chunk)
{
    const bool critical = !(chunk[CHUNK_TYPE_OFFSET] & LOWER_CASE_BIT);
    return critical && !chunk_is(chunk, "PLTE") && !chunk_is(chunk, "IDAT");
}

navpack_status png_file_inspect(span bytes, png_file *out, navpack_error *error)
{
    *out = (png_file){.bytes = bytes};
    TRY(check_signature(bytes, error));
    bool has_palette = false;
    for (size_t offset = SIGNATURE_BYTES;;) {
        TRY(check_chunk(bytes, offset, error));
        const uint8_t *chunk = (const uint8_t *)bytes.data + offset;
        if (offset == SIGNATURE_BYTES)
            TRY(read_header(chunk, out, error));
        if (chunk_is(chunk, "IEND"))
            break;
        out->has_unexpected_chunk |=
            offset != SIGNATURE_BYTES && is_unexpected_critical_chunk(chunk);
        has_palette |= chunk_is(chunk, "PLTE");
        out->has_transparency |= chunk_is(chunk, "tRNS");
        if (chunk_is(chunk, "IDAT")) {
            out->data_start = out->data_start ? out->data_start : offset;
            out->data_bytes += chunk_number(chunk);
        }
        offset += CHUNK_OVERHEAD + (size_t)chunk_number(chunk);
    }
    if (out->colour_type == COLOUR_PALETTE && !has_palette)
        return FAIL_DATA(error, "the PNG has no palette");
    /* Reject a size that the data could not inflate to, before a caller allocates the pixels. */
    const size_t bits = (size_t)bits_per_pixel(out->colour_type, out->bit_depth);
    if ((size_t)out->width * (size_t)out->height * bits > 8 * out->data_bytes * DEFLATE_MAX_RATIO)
        return FAIL_DATA(error, "the PNG has too little data for %dx%d pixels", out->width,
                         out->height);
    return NAVPACK_OK;
}
