/* This uses libpng's low-level interface, because the simplified one applies gamma and composites
 * alpha, which would change the pixel values. */
#include "codec/png_libpng.h"

#include <errno.h>
#include <png.h>
#include <string.h>

typedef struct io_context {
    span unread;
    buffer *written;
    navpack_status status; /* set by on_error */
    navpack_error *error;
} io_context;

typedef void (*png_work)(png_structp png, png_infop info, const image *picture);

static void on_error(png_structp png, png_const_charp message)
{
    io_context *io = png_get_error_ptr(png);
    /* libpng reports a failed malloc in the same way as a damaged file. */
    io->status = errno == ENOMEM ? FAIL_MEMORY(io->error)
                                 : FAIL_DATA(io->error, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

/* libpng only warns when the pixel data fails zlib's checksum. Treat that as an error. */
static void on_warning(png_structp png, png_const_charp message)
{
    if (strstr(message, "incorrect data check"))
        on_error(png, message);
}

static void on_read(png_structp png, png_bytep out, size_t size)
{
    io_context *io = png_get_io_ptr(png);
    if (size > io->unread.size)
        png_error(png, "it is cut short");
    memcpy(out, io->unread.data, size);
    io->unread = (span){(const char *)io->unread.data + size, io->unread.size - size};
}

static void on_write(png_structp png, png_bytep data, size_t size)
{
    const io_context *io = png_get_io_ptr(png);
    buffer_append(io->written, data, size);
}

static void on_flush(png_structp png)
{
    (void)png;
}

static png_bytep row_of(const image *picture, int row)
{
    return picture->pixels + (size_t)row * (size_t)picture->width * (size_t)picture->channels;
}

/* On an error, the functions from here to write_pixels exit by a longjmp to run_catching_errors. */

static void read_header(png_structp png, png_infop info)
{
    /* png_file_inspect has already verified the CRCs. Ancillary chunks, other than tRNS, are
     * ignored. */
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
}

static void read_rows(png_structp png, png_infop info, const image *out)
{
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != (size_t)out->width * (size_t)out->channels)
        png_error(png, "its rows have an unexpected size");
    for (int pass = 0; pass < passes; pass++) {
        for (int row = 0; row < out->height; row++)
            png_read_row(png, row_of(out, row), NULL);
    }
    if ((png_uint_32)out->height == png_get_image_height(png, info))
        png_read_end(png, NULL);
}

/* Decodes any kind of PNG to 8-bit RGB or RGBA. */
static void read_colours(png_structp png, png_infop info, const image *out)
{
    read_header(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    if (out->channels == 4)
        png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    else
        png_set_strip_alpha(png);
    read_rows(png, info, out);
}

static void read_values(png_structp png, png_infop info, const image *out)
{
    read_header(png, info);
    png_set_packing(png);
    png_set_swap(png);
    read_rows(png, info, out);
}

static void write_pixels(png_structp png, png_infop info, const image *picture)
{
    static const int colour_types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGBA};
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 colour_types[picture->channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int row = 0; row < picture->height; row++)
        png_write_row(png, row_of(picture, row));
    png_write_end(png, NULL);
}

/* setjmp has a function to itself, so that there are no local variables for longjmp to clobber. */
static navpack_status run_catching_errors(png_work work, png_structp png, png_infop info,
                                          const image *picture)
{
    if (setjmp(png_jmpbuf(png))) {
        const io_context *io = png_get_error_ptr(png);
        return io->status;
    }
    errno = 0;
    work(png, info, picture);
    return NAVPACK_OK;
}

static navpack_status decode(png_work read, span bytes, const image *out, navpack_error *error)
{
    io_context io = {.unread = bytes, .error = error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &io, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &io, on_read);
    const navpack_status status =
        info ? run_catching_errors(read, png, info, out) : FAIL_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

navpack_status png_file_decode_any(const png_file *file, const image *out, buffer *scratch,
                                   navpack_error *error)
{
    if (out->channels != 1)
        return decode(read_colours, file->bytes, out, error);
    image colour = {out->width, out->height, 3, NULL};
    buffer_clear(scratch);
    colour.pixels = buffer_extend(scratch, image_bytes(&colour));
    if (!colour.pixels)
        return FAIL_MEMORY(error);
    TRY(decode(read_colours, file->bytes, &colour, error));
    image_convert_channels(out->pixels, 1, colour.pixels, 3, image_bytes(out));
    return NAVPACK_OK;
}

navpack_status png_file_decode_values(const png_file *file, const image *out, navpack_error *error)
{
    return decode(read_values, file->bytes, out, error);
}

navpack_status png_file_encode(const image *picture, buffer *out, navpack_error *error)
{
    io_context io = {.written = out, .error = error};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &io, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &io, on_write, on_flush);
    const navpack_status status =
        info ? run_catching_errors(write_pixels, png, info, picture) : FAIL_MEMORY(error);
    png_destroy_write_struct(&png, &info);
    return status == NAVPACK_OK ? buffer_status(out, error) : status;
}
