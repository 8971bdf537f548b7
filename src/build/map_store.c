#include "build/map_store.h"

#include "build/spool.h"
#include "codec/jpeg.h"
#include "codec/layer.h"
#include "codec/png_libpng.h"
#include "pack/map_file.h"
#include "pack/tile_file.h"

#define UNDER_WAY UINT32_MAX

/* Working memory beyond this is let go after each map, so that threads do not each keep a large
 * one. */
#define MAX_IDLE_BYTES (64 * MIB)

/* One map or layer on its way into the store. */
typedef struct map_job {
    map_store *store;
    map_workspace *own;
    const char *path; /* if it is a file; the workspace then holds its bytes */
    const image *pixels;
    const map_maker *maker;
    const layer *values;
    navpack_status (*work)(const struct map_job *job);
    stored_map *out;
    navpack_error *error;
} map_job;

void map_store_init(map_store *store, const build_options *options, syncer *disk,
                    const char *folder)
{
    *store = (map_store){.options = options, .disk = disk, .folder = folder};
    mutex_init(&store->lock);
    condition_init(&store->settled);
}

void map_store_free(map_store *store)
{
    condition_destroy(&store->settled);
    mutex_destroy(&store->lock);
    hash_map_free(&store->places);
    buffer_free(&store->known);
}

void map_workspace_free(map_workspace *own)
{
    buffer_free(&own->file);
    buffer_free(&own->header);
    buffer_free(&own->flatness[0]);
    buffer_free(&own->flatness[1]);
    fit_scratch_free(&own->fitting);
    buffer_free(&own->levels.smaller);
    buffer_free(&own->tiles);
    arena_free(&own->layer);
}

/* A file's name tells its contents, so one that exists has the same bytes, or soon will: the thread
 * that created it reports if writing fails. */
static navpack_status write_once(const map_job *job, digest name, const span *parts, size_t count)
{
    map_store *store = job->store;
    file_path path;
    TRY(spool_map_path(&path, store->folder, name, job->error));
    navpack_status status = file_write(path.text, parts, count, job->error);
    if (status == NAVPACK_ERROR_CONFLICT)
        return NAVPACK_OK;
    if (status == NAVPACK_OK)
        status = syncer_note(store->disk, store->folder, parts[count - 1].size, job->error);
    if (status != NAVPACK_OK)
        store->spoiled = true;
    return status;
}

static bool compresses(const map_job *job)
{
    return job->store->options->image_store == STORE_PNG;
}

static navpack_status store_tiles(const map_job *job, const image *full, int levels)
{
    map_workspace *own = job->own;
    digest *name = &job->out->tiles.name;
    TRY(pyramid_make(&own->levels, full, levels, job->error));
    TRY(tile_file_make(&own->levels, levels, compresses(job), &own->tiles, name, job->error));
    const span file = buffer_span(&own->tiles);
    return write_once(job, *name, &file, 1);
}

/* `fitted` is NULL if the workspace's file is the PNG to keep. */
static navpack_status store_canvas(const map_job *job, const image *fitted)
{
    map_workspace *own = job->own;
    map_contents contents;
    if (fitted && compresses(job)) {
        buffer_clear(&own->file);
        TRY(png_file_encode(fitted, &own->file, job->error));
    }
    TRY(compresses(job)
            ? map_file_of_png(buffer_span(&own->file), &own->header, &contents, job->error)
            : map_file_of_pixels(fitted, &own->header, &contents, job->error));
    job->out->name = contents.name;
    return write_once(job, contents.name, contents.parts, COUNT_OF(contents.parts));
}

/* `original` needs no pixels if the file is kept as it is, and is all that is kept. */
static navpack_status store_map(const map_job *job, const image *original, bool as_it_is)
{
    const source_options *options = &job->store->options->source;
    image fitted;
    job->out->tiles = (tiles_name){.height = original->height, .width = original->width};
    if (options->fit == FIT_NATIVE)
        TRY(store_tiles(job, original, pyramid_level_count(original)));
    if (as_it_is)
        return store_canvas(job, NULL);
    TRY(fit_canvas(original, (map_fit)options->fit, (int)options->image_size, &job->own->fitting,
                   &fitted, job->error));
    return store_canvas(job, &fitted);
}

static navpack_status decode_png(const map_job *job, image *original, bool *as_it_is)
{
    const build_options *options = job->store->options;
    png_file png;
    TRY(fit_inspect_png(buffer_span(&job->own->file), &png, job->error));
    *original = (image){png.width, png.height, original->channels, NULL};
    job->out->loss = flatness_of_png(&png, original->channels, job->own->flatness);
    *as_it_is =
        compresses(job) && png.width == options->source.image_size && png.height == png.width;
    /* What is stored as it is has to be acceptable to libpng now. */
    if (*as_it_is && !png.has_odd_chunk && options->source.fit != FIT_NATIVE)
        return NAVPACK_OK;
    return fit_decode_png(&png, &job->own->fitting, original, job->error);
}

static navpack_status decode_file(const map_job *job, image *original, bool *as_it_is)
{
    const span file = buffer_span(&job->own->file);
    pnm_file pnm;
    if (jpeg_file_is(file))
        return fit_decode(file, &job->own->fitting, original, job->error);
    if (!pnm_file_is(file))
        return decode_png(job, original, as_it_is);
    TRY(pnm_file_inspect(file, &pnm, job->error));
    job->out->loss = flatness_of_pnm(&pnm);
    return fit_decode_pnm(&pnm, &job->own->fitting, original, job->error);
}

static navpack_status take_map_file(const map_job *job)
{
    image original = {.channels = (int)job->store->options->channels};
    bool as_it_is = false;
    TRY_AT(decode_file(job, &original, &as_it_is), job->error, "%s", job->path);
    return store_map(job, &original, as_it_is);
}

static navpack_status take_pixels(const map_job *job)
{
    image original = {.channels = (int)job->store->options->channels};
    job->out->loss = flatness_of_pixels(job->pixels, original.channels);
    TRY(fit_channels(job->pixels, &job->own->fitting, &original, job->error));
    return store_map(job, &original, false);
}

static navpack_status take_made(const map_job *job)
{
    image made;
    map_job with_pixels = *job;
    with_pixels.pixels = &made;
    TRY(job->maker->make(job->maker, &job->own->fitting.decoder, &made, job->error));
    return take_pixels(&with_pixels);
}

static navpack_status take_layer(const map_job *job)
{
    layer found;
    arena_reset(&job->own->layer);
    if (job->values)
        found = *job->values;
    else
        TRY(layer_decode(buffer_span(&job->own->file), &job->own->layer, &found, job->error));
    job->out->tiles = (tiles_name){.height = found.values.height, .width = found.values.width};
    job->out->form = (layer_form){.dtype = found.dtype, .depth = found.depth};
    return store_tiles(job, &found.values, 1);
}

/* Gives what is known, after waiting for a thread that has the same under way; else takes it on. */
static bool recall(map_store *store, digest key, stored_map *out)
{
    uint32_t place;
    mutex_lock(&store->lock);
    while ((place = hash_map_get(&store->places, &key, sizeof key)) == UNDER_WAY)
        condition_wait(&store->settled, &store->lock);
    uint32_t *claim = place ? NULL : hash_map_put(&store->places, &key, sizeof key);
    if (claim)
        *claim = UNDER_WAY;
    if (place)
        *out = BUFFER_ITEMS(&store->known, stored_map)[place - 1];
    mutex_unlock(&store->lock);
    return place != 0;
}

/* `map` is NULL after a failure. Then, or if memory runs out here, the map is only decoded again.
 */
static void settle(map_store *store, digest key, const stored_map *map)
{
    mutex_lock(&store->lock);
    if (map)
        buffer_append(&store->known, map, sizeof *map);
    uint32_t *place = hash_map_find(&store->places, &key, sizeof key);
    if (place)
        *place =
            map && !store->known.failed ? (uint32_t)BUFFER_COUNT(&store->known, stored_map) : 0;
    condition_wake_all(&store->settled);
    mutex_unlock(&store->lock);
}

static navpack_status read_file(const map_job *job)
{
    return source_classify_failure(job->path, file_read(job->path, &job->own->file, job->error),
                                   job->error);
}

/* Does the job, unless one with the same `identity` and `work` has been done. */
static navpack_status do_once(const map_job *job, span form, span identity, bool must_read)
{
    const digest key = digest_of_parts((span[]){{&job->work, sizeof job->work}, form, identity}, 3);
    if (recall(job->store, key, job->out))
        return NAVPACK_OK;
    *job->out = (stored_map){0};
    navpack_status status = must_read ? read_file(job) : NAVPACK_OK;
    if (status == NAVPACK_OK)
        status = job->work(job);
    settle(job->store, key, status == NAVPACK_OK ? job->out : NULL);
    if (job->own->tiles.capacity > MAX_IDLE_BYTES)
        map_workspace_free(job->own);
    return status;
}

static navpack_status do_file(const map_job *job)
{
    if (!job->store->rereads)
        return do_once(job, span_of("path"), span_of(job->path), true);
    /* A file's times can hide a change, so one that may change is known by its bytes. */
    TRY(read_file(job));
    return do_once(job, span_of("file"), buffer_span(&job->own->file), false);
}

navpack_status map_store_file(map_store *store, map_workspace *own, const char *path,
                              stored_map *out, navpack_error *error)
{
    return do_file(&(map_job){store, own, path, .work = take_map_file, out, error});
}

navpack_status map_store_pixels(map_store *store, map_workspace *own, const image *picture,
                                stored_map *out, navpack_error *error)
{
    const int form[] = {picture->width, picture->height, picture->channels};
    return do_once(&(map_job){store, own, .pixels = picture, .work = take_pixels, out, error},
                   (span){form, sizeof form}, (span){picture->pixels, image_bytes(picture)}, false);
}

navpack_status map_store_made(map_store *store, map_workspace *own, const map_maker *maker,
                              stored_map *out, navpack_error *error)
{
    return do_once(&(map_job){store, own, .maker = maker, .work = take_made, out, error},
                   span_of("name"), span_of(maker->name), false);
}

navpack_status map_store_layer(map_store *store, map_workspace *own, const navpack_layer *given,
                               stored_map *out, navpack_error *error)
{
    layer array;
    map_job job = {store, own, given->path, .work = take_layer, out, error};
    if (given->path)
        return do_file(&job);
    TRY(layer_of_array(given->array, &array, error));
    const int form[] = {array.values.width, array.values.height, array.depth, (int)array.dtype};
    job.values = &array;
    return do_once(&job, (span){form, sizeof form},
                   (span){array.values.pixels, image_bytes(&array.values)}, false);
}
