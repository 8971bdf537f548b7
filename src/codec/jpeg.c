#include "codec/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>
/* It needs the one above. */
#include <jerror.h>

#include "codec/exif.h"

/* Each scan of a progressive file is a pass over the whole image. Real ones have about ten. */
enum { MAX_SCANS = 100, RGB = 3, CMYK = 4 };

/* libjpeg reads up to 8 bytes ahead, and the pixels' own last two may look like the padding. */
enum { READ_AHEAD_BYTES = 10, SHORTEST_FILL = 4 };

typedef struct decoder {
    struct jpeg_decompress_struct info;
    struct jpeg_error_mgr faults;
    struct jpeg_progress_mgr progress;
    jmp_buf way_out;
    navpack_error fault;
    span file;
    const uint8_t *unchecked; /* where the search for padding goes on; NULL within the header */
} decoder;

static void on_error(j_common_ptr info)
{
    decoder *self = (decoder *)info;
    char message[JMSG_LENGTH_MAX];
    info->err->format_message(info, message);
    if (info->err->msg_code == JERR_OUT_OF_MEMORY)
        error_format(&self->fault, NAVPACK_ERROR_MEMORY, "out of memory");
    else if (info->err->msg_code == JWRN_JPEG_EOF)
        error_format(&self->fault, NAVPACK_ERROR_DATA, "the JPEG is cut short");
    else
        error_format(&self->fault, NAVPACK_ERROR_DATA, "the JPEG cannot be decoded: %s", message);
    longjmp(self->way_out, 1);
}

/* The length of the padding that ends at `marker`: zeros, or another byte that is repeated. */
static size_t padding_before(const uint8_t *marker, const uint8_t *start)
{
    const uint8_t *first = marker;
    while (first > start && first[-1] == marker[-1])
        first--;
    const size_t length = (size_t)(marker - first);
    return length >= SHORTEST_FILL || (length > 0 && *first == 0) ? length : 0;
}

/* libjpeg has skipped bytes after a scan's pixels. Damage causes that too, by ending a scan early.
 * So the skipped bytes must all be padding, and the decoder must not have taken padding for pixels,
 * as it does where a file's end was overwritten with zeros. */
static bool skipped_only_padding(decoder *self)
{
    const uint8_t *end = (const uint8_t *)self->file.data + self->file.size;
    const uint8_t *start = self->unchecked, *here = self->info.src->next_input_byte;
    const size_t skipped = (size_t)self->faults.msg_parm.i[0];
    size_t total = 0, last = 0;
    /* The count includes what was left over before earlier restart markers. */
    for (const uint8_t *at = start; at <= here && at + 1 < end; at++) {
        if (at[0] == 0xff && at[1] != 0 && at[-1] != 0xff) {
            last = padding_before(at, start);
            total += last;
        }
    }
    self->unchecked = here + 1;
    return skipped <= total && last <= skipped + READ_AHEAD_BYTES;
}

/* A level below 0 is a warning. Only these few, which some cameras earn, leave the pixels right. */
static void on_message(j_common_ptr info, int level)
{
    decoder *self = (decoder *)info;
    const int code = info->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL)
        return;
    if (code != JWRN_EXTRANEOUS_DATA || (self->unchecked && !skipped_only_padding(self)))
        on_error(info);
}

static void on_progress(j_common_ptr info)
{
    decoder *self = (decoder *)info;
    if (self->info.input_scan_number <= MAX_SCANS)
        return;
    error_format(&self->fault, NAVPACK_ERROR_DATA, "the JPEG has more than the limit of %d scans",
                 MAX_SCANS);
    longjmp(self->way_out, 1);
}

bool jpeg_file_is(span bytes)
{
    return bytes.size >= 3 && memcmp(bytes.data, "\xff\xd8\xff", 3) == 0;
}

static int orientation_of(const struct jpeg_decompress_struct *info)
{
    int found = 0;
    for (jpeg_saved_marker_ptr at = info->marker_list; at && !found; at = at->next)
        found = exif_orientation((span){at->data, at->data_length});
    return MAX(found, 1);
}

/* A progressive file that ends between two scans looks whole, but is blurred. */
static bool lacks_scans(const struct jpeg_decompress_struct *info)
{
    bool lacks = false;
    for (int i = 0; info->progressive_mode && i < info->num_components * DCTSIZE2; i++)
        lacks |= info->coef_bits[i / DCTSIZE2][i % DCTSIZE2] != 0;
    return lacks;
}

/* In place. Files have their inks inverted, as Adobe's programs write them. */
static void inks_to_rgb(uint8_t *row, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        const int light = row[x * CMYK + RGB];
        for (size_t c = 0; c < RGB; c++)
            row[x * RGB + c] = (uint8_t)((row[x * CMYK + c] * light + UINT8_MAX / 2) / UINT8_MAX);
    }
}

/* Puts the file's RGB row number `y` where the orientation shows it. */
static void place_row(const image *out, int orientation, const uint8_t *row, size_t y)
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
        const size_t at = (from_bottom ? height - 1 - down : down) * width +
                          (from_right ? width - 1 - across : across);
        image_convert_channels(out->pixels + at * channels, out->channels, row + x * RGB, RGB, 1);
    }
}

/* May leave through `way_out`. */
static navpack_status decode(decoder *self, span bytes, image *out, buffer *memory)
{
    struct jpeg_decompress_struct *info = &self->info;
    jpeg_create_decompress(info);
    info->progress = &self->progress;
    jpeg_mem_src(info, bytes.data, bytes.size);
    jpeg_save_markers(info, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(info, TRUE);
    TRY(image_check_size(info->image_width, info->image_height, &self->fault));

    const int orientation = orientation_of(info);
    out->width = (int)(orientation >= 5 ? info->image_height : info->image_width);
    out->height = (int)(orientation >= 5 ? info->image_width : info->image_height);
    info->out_color_space = info->num_components == CMYK ? JCS_CMYK : JCS_RGB;
    self->unchecked = info->src->next_input_byte;
    jpeg_start_decompress(info);
    if (lacks_scans(info))
        return FAIL_DATA(&self->fault, "the JPEG is cut short: its last scans are missing");

    buffer_clear(memory);
    out->pixels = buffer_extend(memory, image_bytes(out) + (size_t)info->image_width * CMYK);
    if (!out->pixels)
        return FAIL_MEMORY(&self->fault);
    uint8_t *row = out->pixels + image_bytes(out);
    for (size_t y = 0; y < info->image_height; y++) {
        jpeg_read_scanlines(info, &row, 1);
        if (info->out_color_space == JCS_CMYK)
            inks_to_rgb(row, info->image_width);
        place_row(out, orientation, row, y);
    }
    jpeg_finish_decompress(info);
    return NAVPACK_OK;
}

/* Keeps setjmp in a function with no variables to lose. */
static navpack_status guarded(decoder *self, span bytes, image *out, buffer *memory)
{
    if (setjmp(self->way_out))
        return self->fault.code;
    return decode(self, bytes, out, memory);
}

navpack_status jpeg_file_decode(span bytes, image *out, buffer *memory, navpack_error *error)
{
    decoder self = {.progress.progress_monitor = on_progress, .file = bytes};
    self.info.err = jpeg_std_error(&self.faults);
    self.faults.error_exit = on_error;
    self.faults.emit_message = on_message;
    const navpack_status status = guarded(&self, bytes, out, memory);
    jpeg_destroy_decompress(&self.info);
    return status == NAVPACK_OK ? NAVPACK_OK : FAIL(error, status, "%s", self.fault.message);
}
