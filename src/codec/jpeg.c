#include "codec/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>
/* jerror.h must come after jpeglib.h. */
#include <jerror.h>

/* MAX_SCANS bounds the decoding time, since each scan of a progressive file is a pass over the
 * whole image. Real files have about ten scans. */
enum { MAX_SCANS = 100, RGB = 3, CMYK = 4 };

/* Tolerances for recognizing padding. libjpeg reads up to 8 bytes ahead, and the last 2 bytes of
 * pixel data may happen to equal the padding. A byte other than zero counts as padding only if it
 * occurs at least MIN_FILL_BYTES times in a row. */
enum { READ_AHEAD_BYTES = 10, MIN_FILL_BYTES = 4 };

typedef struct decoder {
    struct jpeg_decompress_struct info; /* must be first: callbacks cast it to a decoder */
    struct jpeg_error_mgr error_manager;
    struct jpeg_progress_mgr progress;
    jmp_buf error_jump;
    navpack_error error;
    span file;
    /* Where the next search for padding starts. NULL while the header is being read. */
    const uint8_t *unchecked;
} decoder;

static void on_error(j_common_ptr info)
{
    decoder *state = (decoder *)info;
    char message[JMSG_LENGTH_MAX];
    info->err->format_message(info, message);
    if (info->err->msg_code == JERR_OUT_OF_MEMORY)
        error_format(&state->error, NAVPACK_ERROR_MEMORY, "out of memory");
    else if (info->err->msg_code == JWRN_JPEG_EOF)
        error_format(&state->error, NAVPACK_ERROR_DATA, "the JPEG is cut short");
    else
        error_format(&state->error, NAVPACK_ERROR_DATA, "the JPEG cannot be decoded: %s", message);
    longjmp(state->error_jump, 1);
}

/* Returns the length of the padding that ends at `marker`. Padding is a run of zeros, or of another
 * repeated byte. */
static size_t padding_before(const uint8_t *marker, const uint8_t *start)
{
    const uint8_t *first = marker;
    while (first > start && first[-1] == marker[-1])
        first--;
    const size_t length = (size_t)(marker - first);
    return length >= MIN_FILL_BYTES || (length > 0 && *first == 0) ? length : 0;
}

/* Called when libjpeg warns that it skipped bytes after a scan's pixel data. Returns whether that
 * is harmless. Some cameras pad their scans, but damage that ends a scan early gives the same
 * warning. So two things must hold:
 *
 * - All the skipped bytes are padding.
 * - libjpeg did not decode padding as pixels, which happens if the end of the file was overwritten
 *   with zeros. */
static bool skipped_only_padding(decoder *state)
{
    const uint8_t *end = (const uint8_t *)state->file.data + state->file.size;
    const uint8_t *start = state->unchecked, *position = state->info.src->next_input_byte;
    const size_t skipped = (size_t)state->error_manager.msg_parm.i[0];
    size_t total = 0, last = 0;
    /* libjpeg's count includes bytes left over before earlier restart markers, so add up the
     * padding before every marker. */
    for (const uint8_t *cursor = start; cursor <= position && cursor + 1 < end; cursor++) {
        if (cursor[0] == 0xff && cursor[1] != 0 && cursor[-1] != 0xff) {
            last = padding_before(cursor, start);
            total += last;
        }
    }
    state->unchecked = position + 1;
    return skipped <= total && last <= skipped + READ_AHEAD_BYTES;
}

/* A negative level is a warning. Warnings are treated as errors, except for a few that files from
 * some cameras cause and that leave the pixels correct. */
static void on_message(j_common_ptr info, int level)
{
    decoder *state = (decoder *)info;
    const int code = info->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL)
        return;
    if (code != JWRN_EXTRANEOUS_DATA || (state->unchecked && !skipped_only_padding(state)))
        on_error(info);
}

static void on_progress(j_common_ptr info)
{
    decoder *state = (decoder *)info;
    if (state->info.input_scan_number <= MAX_SCANS)
        return;
    error_format(&state->error, NAVPACK_ERROR_DATA, "the JPEG has more than the limit of %d scans",
                 MAX_SCANS);
    longjmp(state->error_jump, 1);
}

bool jpeg_file_is(span bytes)
{
    return bytes.size >= 3 && memcmp(bytes.data, "\xff\xd8\xff", 3) == 0;
}

#define EXIF_PREFIX "Exif\0"

enum { TIFF_HEADER_BYTES = 8, TIFF_ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112, TIFF_TYPE_LONG = 4 };

/* Reads an unsigned number of `bytes` bytes, in the byte order that the TIFF header declares.
 * Returns 0 if the number lies past the end. */
static size_t read_tiff_number(span tiff, size_t offset, size_t bytes)
{
    const uint8_t *data = tiff.data;
    const bool big_endian = data[0] == 'M';
    size_t number = 0;
    for (size_t i = 0; offset + bytes <= tiff.size && i < bytes; i++)
        number = number << 8 | data[offset + (big_endian ? i : bytes - 1 - i)];
    return number;
}

/* Returns the EXIF orientation (1 to 8) in the data of an APP1 segment, or 0 if it has none. This
 * is all that navpack needs from EXIF, so it does not depend on libexif. */
static int exif_orientation(span segment)
{
    if (segment.size < sizeof EXIF_PREFIX + TIFF_HEADER_BYTES ||
        memcmp(segment.data, EXIF_PREFIX, sizeof EXIF_PREFIX) != 0)
        return 0;
    const span tiff = {(const char *)segment.data + sizeof EXIF_PREFIX,
                       segment.size - sizeof EXIF_PREFIX};
    const size_t directory = read_tiff_number(tiff, 4, 4),
                 entries = read_tiff_number(tiff, directory, 2);
    for (size_t i = 0, offset = directory + 2; i < entries; i++, offset += TIFF_ENTRY_BYTES) {
        if (read_tiff_number(tiff, offset, 2) != ORIENTATION_TAG)
            continue;
        const size_t orientation = read_tiff_number(
            tiff, offset + 8, read_tiff_number(tiff, offset + 2, 2) == TIFF_TYPE_LONG ? 4 : 2);
        return orientation <= 8 ? (int)orientation : 0;
    }
    return 0;
}

/* Returns the file's EXIF orientation, or 1 (upright) if it has none. */
static int orientation_of(const struct jpeg_decompress_struct *info)
{
    int orientation = 0;
    for (jpeg_saved_marker_ptr marker = info->marker_list; marker && !orientation;
         marker = marker->next)
        orientation = exif_orientation((span){marker->data, marker->data_length});
    return MAX(orientation, 1);
}

/* A progressive file that is cut between two scans can decode without an error, but is blurred.
 * This detects that some coefficients have not reached their full precision. */
static bool lacks_scans(const struct jpeg_decompress_struct *info)
{
    bool lacks = false;
    for (int i = 0; info->progressive_mode && i < info->num_components * DCTSIZE2; i++)
        lacks |= info->coef_bits[i / DCTSIZE2][i % DCTSIZE2] != 0;
    return lacks;
}

/* Converts a row in place. The CMYK values are taken to be inverted, as Adobe's programs write
 * them. */
static void cmyk_to_rgb(uint8_t *row, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        const int light = row[x * CMYK + RGB];
        for (size_t c = 0; c < RGB; c++)
            row[x * RGB + c] = (uint8_t)((row[x * CMYK + c] * light + UINT8_MAX / 2) / UINT8_MAX);
    }
}

/* Writes row `y` of the file, given in RGB, to `out`, rotated or mirrored as `orientation` says. */
static void write_oriented_row(const image *out, int orientation, const uint8_t *row, size_t y)
{
    const size_t width = (size_t)out->width, height = (size_t)out->height;
    const size_t channels = (size_t)out->channels;
    if (orientation == 1) {
        image_convert_channels(out->pixels + y * width * channels, out->channels, row, RGB, width);
        return;
    }
    const bool swapped = orientation >= 5;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation >= 7;
    const bool from_right = orientation % 4 >= 2;
    for (size_t x = 0; x < (swapped ? height : width); x++) {
        const size_t down = swapped ? x : y, across = swapped ? y : x;
        const size_t pixel_index = (from_bottom ? height - 1 - down : down) * width +
                                   (from_right ? width - 1 - across : across);
        image_convert_channels(out->pixels + pixel_index * channels, out->channels, row + x * RGB,
                               RGB, 1);
    }
}

/* On an error, libjpeg's callbacks leave this function by a longjmp to `error_jump`. */
static navpack_status decode(decoder *state, span bytes, image *out, buffer *memory)
{
    struct jpeg_decompress_struct *info = &state->info;
    jpeg_create_decompress(info);
    info->progress = &state->progress;
    jpeg_mem_src(info, bytes.data, bytes.size);
    jpeg_save_markers(info, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(info, TRUE);
    TRY(image_check_size(info->image_width, info->image_height, &state->error));

    const int orientation = orientation_of(info);
    out->width = (int)(orientation >= 5 ? info->image_height : info->image_width);
    out->height = (int)(orientation >= 5 ? info->image_width : info->image_height);
    info->out_color_space = info->num_components == CMYK ? JCS_CMYK : JCS_RGB;
    state->unchecked = info->src->next_input_byte;
    jpeg_start_decompress(info);
    if (lacks_scans(info))
        return FAIL_DATA(&state->error, "the JPEG is cut short: its last scans are missing");

    buffer_clear(memory);
    out->pixels = buffer_extend(memory, image_bytes(out) + (size_t)info->image_width * CMYK);
    if (!out->pixels)
        return FAIL_MEMORY(&state->error);
    uint8_t *row = out->pixels + image_bytes(out);
    for (size_t y = 0; y < info->image_height; y++) {
        jpeg_read_scanlines(info, &row, 1);
        if (info->out_color_space == JCS_CMYK)
            cmyk_to_rgb(row, info->image_width);
        write_oriented_row(out, orientation, row, y);
    }
    jpeg_finish_decompress(info);
    return NAVPACK_OK;
}

/* setjmp has a function to itself, so that there are no local variables for longjmp to clobber. */
static navpack_status decode_catching_errors(decoder *state, span bytes, image *out, buffer *memory)
{
    if (setjmp(state->error_jump))
        return state->error.code;
    return decode(state, bytes, out, memory);
}

navpack_status jpeg_file_decode(span bytes, image *out, buffer *memory, navpack_error *error)
{
    decoder state = {.progress.progress_monitor = on_progress, .file = bytes};
    state.info.err = jpeg_std_error(&state.error_manager);
    state.error_manager.error_exit = on_error;
    state.error_manager.emit_message = on_message;
    const navpack_status status = decode_catching_errors(&state, bytes, out, memory);
    jpeg_destroy_decompress(&state.info);
    return status == NAVPACK_OK ? NAVPACK_OK : FAIL(error, status, "%s", state.error.message);
}
