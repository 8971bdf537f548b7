#include "pack/map_file.h"

#include <inttypes.h>

#include "codec/png_decode.h"
#include "pack/safetensors.h"

/* A piece of this size stays in a core's own cache between read() and our copy of it. */
#define PIECE_BYTES (192 * KIB)

static navpack_status make_contents(const tensor_entry *tensor, span payload, buffer *header,
                                    map_contents *out, navpack_error *error)
{
    safetensors_write_header(tensor, 1, header);
    *out = (map_contents){.parts = {buffer_span(header), payload}};
    out->name = digest_of_parts(out->parts, COUNT_OF(out->parts));
    return buffer_status(header, error);
}

navpack_status map_file_of_pixels(const image *picture, buffer *header, map_contents *out,
                                  navpack_error *error)
{
    const tensor_entry tensor = {
        .name = "pixels",
        .ndim = 3,
        .shape = {(uint64_t)picture->height, (uint64_t)picture->width, (uint64_t)picture->channels},
        .bytes = image_bytes(picture),
    };
    return make_contents(&tensor, (span){picture->pixels, tensor.bytes}, header, out, error);
}

navpack_status map_file_of_png(span png, buffer *header, map_contents *out, navpack_error *error)
{
    const tensor_entry tensor = {.name = "png", .ndim = 1, .shape = {png.size}, .bytes = png.size};
    return make_contents(&tensor, png, header, out, error);
}

navpack_status named_file_path(file_path *out, const char *data_folder, const char *kind,
                               digest name, navpack_error *error)
{
    char digits[DIGEST_TEXT_SIZE];
    digest_format(digits, name);
    return file_path_format(out, error, "%s/%s/%.2s/%s" TENSOR_FILE_SUFFIX, data_folder, kind,
                            digits, digits);
}

static navpack_status check_parts(const span *parts, size_t count, digest name,
                                  navpack_error *error)
{
    if (!digest_matches(digest_of_parts(parts, count), name))
        return FAIL_DATA(error, "the file is damaged: it fails its checksum");
    return NAVPACK_OK;
}

/* Reads the pixels piece by piece into a small buffer, and copies each piece out with streaming
 * stores. That is faster than one read() into `out`, which would first load the memory that it
 * overwrites into the processor's cache. */
static navpack_status stream_pixels(int fd, const image *out, const pixel_kernels *kernels,
                                    buffer *piece, navpack_error *error)
{
    buffer_clear(piece);
    if (!buffer_extend(piece, PIECE_BYTES + CACHE_LINE))
        return FAIL_MEMORY(error);
    uint8_t *start = BUFFER_ITEMS(piece, uint8_t);
    start += -(uintptr_t)start % CACHE_LINE;
    for (size_t done = 0; done < image_bytes(out); done += PIECE_BYTES) {
        const size_t count = MIN(image_bytes(out) - done, PIECE_BYTES);
        TRY(file_read_at(fd, NULL, MAP_HEADER_BYTES + done, start, count, error));
        kernels->copy_out(out->pixels + done, start, count);
    }
    return NAVPACK_OK;
}

uint64_t map_file_stamp(const file_info *info)
{
    return file_is_settled(info) ? checksum_block(info, sizeof *info) : 0;
}

static uint64_t stamp_of_open_file(int fd)
{
    file_info info;
    return file_examine_open(fd, &info) ? map_file_stamp(&info) : 0;
}

static navpack_status read_pixels(int fd, uint64_t size, file_stamp *verified, digest name,
                                  const image *out, const pixel_kernels *streaming, buffer *piece,
                                  navpack_error *error)
{
    const size_t bytes = image_bytes(out);
    if (size != MAP_HEADER_BYTES + bytes)
        return FAIL_DATA(error, "the file is %s: it has %" PRIu64 " bytes, expected %zu",
                         size < MAP_HEADER_BYTES + bytes ? "cut short" : "damaged", size,
                         MAP_HEADER_BYTES + bytes);
    const uint64_t stamp = verified ? stamp_of_open_file(fd) : 0;
    const bool already_verified = stamp != 0 && *verified == stamp;
    TRY(already_verified && streaming
            ? stream_pixels(fd, out, streaming, piece, error)
            : file_read_at(fd, NULL, MAP_HEADER_BYTES, out->pixels, bytes, error));
    /* Take the stamp again, in case the file changed while it was being read. */
    if (already_verified && stamp_of_open_file(fd) == stamp)
        return NAVPACK_OK;

    char header[MAP_HEADER_BYTES];
    TRY(file_read_at(fd, NULL, 0, header, sizeof header, error));
    TRY(check_parts((span[]){{header, sizeof header}, {out->pixels, bytes}}, 2, name, error));
    if (stamp && stamp_of_open_file(fd) == stamp)
        *verified = stamp;
    return NAVPACK_OK;
}

static navpack_status decode_png(span file, digest name, buffer *scratch, const image *out,
                                 navpack_error *error)
{
    png_file png;
    TRY(check_parts(&file, 1, name, error));
    const size_t skipped = MIN(file.size, MAP_HEADER_BYTES);
    TRY(png_file_inspect((span){(const char *)file.data + skipped, file.size - skipped}, &png,
                         error));
    if (png.width != out->width || png.height != out->height)
        return FAIL_DATA(error, "the map is %dx%d, expected %dx%d", png.width, png.height,
                         out->width, out->height);
    /* The first release stored PNGs with unknown critical chunks, which libpng rejects. Clearing
     * this flag selects our own decoder, which skips them, so those packs stay readable. */
    png.has_unexpected_chunk = false;
    return png_file_decode(&png, out, scratch, error);
}

navpack_status map_file_read(const manifest *pack, file_stamp *verified, digest name,
                             map_scratch *scratch, pixel_target to, navpack_error *error)
{
    file_path path;
    image out = settings_map_shape(&pack->settings);
    out.pixels = to.pixels;
    TRY(named_file_path(&path, pack->data_folder, MAPS_FOLDER, name, error));
    navpack_status status;
    if (pack->png_maps) {
        TRY(file_read(path.text, &scratch->file, error));
        status = decode_png(buffer_span(&scratch->file), name, &scratch->decoder, &out, error);
    } else {
        int fd;
        uint64_t size;
        TRY(file_open(path.text, &fd, &size, error));
        status = read_pixels(fd, size, verified, name, &out, to.streaming, &scratch->file, error);
        file_close(&fd);
    }
    if (status != NAVPACK_OK)
        error_prefix(error, "%s", path.text);
    return status;
}

void map_scratch_free(map_scratch *scratch)
{
    buffer_free(&scratch->file);
    buffer_free(&scratch->decoder);
}
