/* The input is a pack's files, in the order of `names`, with SEPARATOR between them. Checksums
 * always match in this build, so the pack and its one map are both named by zeros. Its two tile
 * files are 1 and 2. */
#include <navpack/pack.h>
#include <navpack/reader.h>

#include "base/checksum.h"
#include "base/dtype.h"
#include "harness.h"
#include "os/folder.h"
#include "pack/verify.h"

#define SEPARATOR "<next file>"
#define ZEROS "00000000000000000000000000000000"
#define DATA "data-" ZEROS "/"

/* Larger maps are valid, but only slow. */
enum { LARGEST_SIDE = 128, MAX_BATCHES = 8 };

static const char *const names[] = {
    "manifest.json",
    DATA "vocab.json",
    DATA "word_counts.json",
    DATA "skipped.jsonl",
    DATA "graph.safetensors",
    DATA "train-00000.safetensors",
    DATA "dev-00000.safetensors",
    DATA "maps/00/" ZEROS ".safetensors",
    DATA "tiles/00/00000000000000000000000000000001.safetensors",
    DATA "tiles/00/00000000000000000000000000000002.safetensors",
};

static navpack_status unpack(span input, navpack_error *error)
{
    const char *at = input.data, *end = at + input.size;
    TRY(folder_make(DATA "maps/00", error));
    TRY(folder_make(DATA "tiles/00", error));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *stop = memmem(at, (size_t)(end - at), SEPARATOR, strlen(SEPARATOR));
        fuzz_write(names[i], (span){at, (size_t)((stop ? stop : end) - at)});
        at = stop ? stop + strlen(SEPARATOR) : end;
    }
    return NAVPACK_OK;
}

static void touch_tensor(const navpack_tensor *tensor)
{
    size_t count = 1;
    for (int32_t axis = 0; axis < tensor->ndim; axis++)
        count *= (size_t)tensor->shape[axis];
    if (tensor->dtype != NAVPACK_STRING)
        fuzz_touch((span){tensor->data, count * dtype_size(tensor->dtype)});
    for (size_t i = 0; i < count && tensor->dtype == NAVPACK_STRING; i++)
        fuzz_touch(span_of(((const char *const *)tensor->data)[i]));
}

static navpack_status read_epoch(navpack_reader_options options, navpack_error *error)
{
    navpack_reader *reader;
    navpack_batch *batch;
    navpack_status status;
    options.batch_size = 4;
    options.limit = MAX_BATCHES;
    options.threads = 1;
    TRY(navpack_reader_open(&reader, ".", "train", &options, error));
    while ((status = navpack_reader_next(reader, &batch, error)) == NAVPACK_OK) {
        for (size_t i = 0; navpack_batch_tensor_at(batch, i); i++)
            touch_tensor(navpack_batch_tensor_at(batch, i));
        navpack_batch_release(batch);
    }
    navpack_reader_close(reader);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

static navpack_status read_words(navpack_error *error)
{
    navpack_pack *pack;
    TRY(navpack_pack_open(&pack, ".", error));
    for (int64_t id = 0; navpack_pack_token(pack, id); id++)
        fuzz_touch(span_of(navpack_pack_token(pack, id)));
    navpack_pack_close(pack);
    return NAVPACK_OK;
}

static navpack_reader_options unusual_options(size_t choice)
{
    static const char *const fields[] = {"input_image", "path", "path_patches", "meta", NULL};
    static const char *const tags[] = {"near", NULL};
    static const char *const rules[] = {"obs", "standard", "actions", "min_max", NULL};
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    const bool odd = choice / 4 % 2;
    options.shuffle = true;
    switch (choice % 4) {
    case 0:
        options.image_dtype = NAVPACK_FLOAT32;
        options.channels_first = true;
        options.patch_size = 4;
        options.fields = fields;
        options.tags = odd ? tags : NULL;
        break;
    case 1:
        options.augment = NAVPACK_AUGMENT_ROTATE | NAVPACK_AUGMENT_FLIP;
        options.connect = NAVPACK_CONNECT_ON;
        options.max_len = 3;
        options.image_size = odd ? 8 : 0;
        break;
    case 2:
        options.crop = (navpack_crop){(double)(choice / 8 % 300 + 1),
                                      {0.7, 0.5},
                                      2,
                                      90,
                                      odd ? NAVPACK_CENTER_ROUTE : NAVPACK_CENTER_START,
                                      .heading_up = true};
        options.image_size = 19;
        options.augment = NAVPACK_AUGMENT_FLIP;
        break;
    default:
        options.window = (navpack_window){2, 2, odd, odd, .next_obs = true, .goal = true};
        options.normalize = odd ? rules : NULL;
    }
    return options;
}

/* Only the usual epoch decides the result. The rest must merely do no harm. */
static navpack_status read_all(const manifest *pack, size_t choice, navpack_error *error)
{
    const bool has_pictures = pack->schema.layer_count > 0 ||
                              schema_has(&pack->schema, FIELD_MAP) ||
                              schema_has(&pack->schema, FIELD_MASK_RUNS);
    int layer_bytes = 0;
    for (size_t i = 0; i < pack->schema.layer_count; i++)
        layer_bytes += layer_pixel_bytes(&pack->schema.layers[i]);
    if (layer_bytes > LARGEST_SIDE || (has_pictures && pack->settings.mask.size > LARGEST_SIDE))
        return NAVPACK_OK;
    const navpack_status status =
        read_epoch((navpack_reader_options)NAVPACK_READER_OPTIONS_INIT, error);
    read_epoch(unusual_options(choice), NULL);
    read_words(NULL);
    fuzz_expect(verify_pack(pack, 1, &(verify_listener){0}, NULL) != NAVPACK_ERROR_MEMORY,
                "a small pack is verified in little memory");
    return status;
}

navpack_status fuzz_one(span input, navpack_error *error)
{
    manifest *pack;
    TRY(unpack(input, error));
    TRY(manifest_load(&pack, ".", error));
    const navpack_status status = read_all(pack, checksum_block(input.data, input.size), error);
    manifest_free(pack);
    return status;
}
