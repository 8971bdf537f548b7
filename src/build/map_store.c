#include "build/map_store.h"

#include "build/spool.h"
#include "codec/jpeg.h"
#include "codec/layer.h"
#include "codec/png_libpng.h"
#include "pack/map_file.h"
#include "pack/tile_file.h"

#define IN_PROGRESS UINT32_MAX

/* A workspace whose tile buffer grows beyond this is freed after the map is stored. Otherwise every
 * thread would keep a large one. */
#define MAX_IDLE_BYTES (64 * MIB)

/* A request to store one map or layer. One of `path`, `pixels`, `maker` and `values` is set. */
typedef struct map_job {
    map_store *store;
    map_workspace *workspace;
    const char *path; /* the file's bytes are read into the workspace */
    const image *pixels;
    const map_maker *maker;
    const layer *values;
    navpack_status (*work)(const struct map_job *job); /* decodes and stores it */
    stored_map *out;
    navpack_error *error;
} map_job;

void map_store_init(map_store *store, const build_options *options, syncer *disk,
                    const char *folder)
{
    *store = (map_store){.options = options, .disk = disk, .folder = folder};
    mutex_init(&store->lock);
    condition_init(&store->finished);
}

void map_store_free(map_store *store)
{
    condition_destroy(&store->finished);
    mutex_destroy(&store->lock);
    hash_map_free(&store->slots);
    buffer_free(&store->known);
}

void map_workspace_free(map_workspace *workspace)
{
    buffer_free(&workspace->file);
    buffer_free(&workspace->header);
    buffer_free(&workspace->flatness[0]);
    buffer_free(&workspace->flatness[1]);
    fit_scratch_free(&workspace->fitting);
    buffer_free(&workspace->levels.smaller);
    buffer_free(&workspace->tiles);
    arena_free(&workspace->layer);
}

/* Writes a file unless it exists. Files are named by the digest of their contents, so an existing
 * one has the same bytes, or will once another thread has finished writing it. That thread reports
 * any failure. */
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
        store->write_failed = true;
    return status;
}

static bool stores_png(const map_job *job)
{
    return job->store->options->image_store == STORE_PNG;
}

static navpack_status store_tiles(const map_job *job, const image *full, int levels)
{
    map_workspace *workspace = job->workspace;
    digest *name = &job->out->tiles.name;
    TRY(pyramid_make(&workspace->levels, full, levels, job->error));
    TRY(tile_file_make(&workspace->levels, levels, stores_png(job), &workspace->tiles, name,
                       job->error));
    const span file = buffer_span(&workspace->tiles);
    return write_once(job, *name, &file, 1);
}

/* Stores the map at the canvas's size. If `fitted` is NULL, the PNG file in the workspace is stored
 * unchanged. */
static navpack_status store_canvas(const map_job *job, const image *fitted)
{
    map_workspace *workspace = job->workspace;
    map_contents contents;
    if (fitted && stores_png(job)) {
        buffer_clear(&workspace->file);
        TRY(png_file_encode(fitted, &workspace->file, job->error));
    }
    TRY(stores_png(job) ? map_file_of_png(buffer_span(&workspace->file), &workspace->header,
                                          &contents, job->error)
                        : map_file_of_pixels(fitted, &workspace->header, &contents, job->error));
    job->out->name = contents.name;
    return write_once(job, contents.name, contents.parts, COUNT_OF(contents.parts));
}

/* Stores the map at the canvas's size and, with --fit native, also as tiles at its own size. If
 * `keep_png` is set and no tiles are needed, `original` may have no pixels. */
static navpack_status store_map(const map_job *job, const image *original, bool keep_png)
{
    const source_options *options = &job->store->options->source;
    image fitted;
    job->out->tiles = (tile_file_ref){.height = original->height, .width = original->width};
    if (options->fit == FIT_NATIVE)
        TRY(store_tiles(job, original, pyramid_level_count(original)));
    if (keep_png)
        return store_canvas(job, NULL);
    TRY(fit_canvas(original, (map_fit)options->fit, (int)options->image_size,
                   &job->workspace->fitting, &fitted, job->error));
    return store_canvas(job, &fitted);
}

/* Sets `*keep_png` if the file can be stored unchanged: maps are stored as PNG, and this one
 * already has the canvas's size. */
static navpack_status decode_png(const map_job *job, image *original, bool *keep_png)
{
    const build_options *options = job->store->options;
    png_file png;
    TRY(fit_inspect_png(buffer_span(&job->workspace->file), &png, job->error));
    *original = (image){png.width, png.height, original->channels, NULL};
    job->out->loss = flatness_of_png(&png, original->channels, job->workspace->flatness);
    *keep_png =
        stores_png(job) && png.width == options->source.image_size && png.height == png.width;
    /* A PNG that is stored unchanged need not be decoded. But if it has an unusual chunk, decode it
     * anyway, so that libpng rejects it now and not during training. */
    if (*keep_png && !png.has_unexpected_chunk && options->source.fit != FIT_NATIVE)
        return NAVPACK_OK;
    return fit_decode_png(&png, &job->workspace->fitting, original, job->error);
}

static navpack_status decode_file(const map_job *job, image *original, bool *keep_png)
{
    const span file = buffer_span(&job->workspace->file);
    pnm_file pnm;
    if (jpeg_file_is(file))
        return fit_decode(file, &job->workspace->fitting, original, job->error);
    if (!pnm_file_is(file))
        return decode_png(job, original, keep_png);
    TRY(pnm_file_inspect(file, &pnm, job->error));
    job->out->loss = flatness_of_pnm(&pnm);
    return fit_decode_pnm(&pnm, &job->workspace->fitting, original, job->error);
}

static navpack_status process_map_file(const map_job *job)
{
    image original = {.channels = (int)job->store->options->channels};
    bool keep_png = false;
    TRY_AT(decode_file(job, &original, &keep_png), job->error, "%s", job->path);
    return store_map(job, &original, keep_png);
}

static navpack_status process_pixels(const map_job *job)
{
    image original = {.channels = (int)job->store->options->channels};
    job->out->loss = flatness_of_pixels(job->pixels, original.channels);
    TRY(fit_channels(job->pixels, &job->workspace->fitting, &original, job->error));
    return store_map(job, &original, false);
}

static navpack_status process_made(const map_job *job)
{
    image made;
    map_job with_pixels = *job;
    with_pixels.pixels = &made;
    TRY(job->maker->make(job->maker, &job->workspace->fitting.decoder, &made, job->error));
    return process_pixels(&with_pixels);
}

static navpack_status process_layer(const map_job *job)
{
    layer decoded;
    arena_reset(&job->workspace->layer);
    if (job->values)
        decoded = *job->values;
    else
        TRY(layer_decode(buffer_span(&job->workspace->file), &job->workspace->layer, &decoded,
                         job->error));
    job->out->tiles =
        (tile_file_ref){.height = decoded.values.height, .width = decoded.values.width};
    job->out->form = (layer_form){.dtype = decoded.dtype, .depth = decoded.depth};
    return store_tiles(job, &decoded.values, 1);
}

/* Returns true and fills in `out` if the map is already stored, waiting for any thread that is
 * storing it. On false, the caller must store the map and then call finish_claim. */
static bool find_or_claim(map_store *store, digest key, stored_map *out)
{
    uint32_t slot;
    mutex_lock(&store->lock);
    while ((slot = hash_map_get(&store->slots, &key, sizeof key)) == IN_PROGRESS)
        condition_wait(&store->finished, &store->lock);
    uint32_t *claim = slot ? NULL : hash_map_put(&store->slots, &key, sizeof key);
    if (claim)
        *claim = IN_PROGRESS;
    if (slot)
        *out = BUFFER_ITEMS(&store->known, stored_map)[slot - 1];
    mutex_unlock(&store->lock);
    return slot != 0;
}

/* Records the result of storing a map, and wakes the threads that wait for it. `map` is NULL if
 * storing failed. In that case, or if memory runs out here, the key is left unset, and the next
 * caller simply decodes the map again. */
static void finish_claim(map_store *store, digest key, const stored_map *map)
{
    mutex_lock(&store->lock);
    if (map)
        buffer_append(&store->known, map, sizeof *map);
    uint32_t *slot = hash_map_find(&store->slots, &key, sizeof key);
    if (slot)
        *slot = map && !store->known.failed ? (uint32_t)BUFFER_COUNT(&store->known, stored_map) : 0;
    condition_wake_all(&store->finished);
    mutex_unlock(&store->lock);
}

static navpack_status read_file(const map_job *job)
{
    return source_classify_failure(
        job->path, file_read(job->path, &job->workspace->file, job->error), job->error);
}

/* Runs the job, unless one with the same `work`, `form` and `identity` has already succeeded.
 * `identity` is a path, a name or the data itself, and `form` says which, or gives the data's
 * shape. With `must_read`, the job's file is read first. */
static navpack_status run_job_once(const map_job *job, span form, span identity, bool must_read)
{
    const digest key = digest_of_parts((span[]){{&job->work, sizeof job->work}, form, identity}, 3);
    if (find_or_claim(job->store, key, job->out))
        return NAVPACK_OK;
    *job->out = (stored_map){0};
    navpack_status status = must_read ? read_file(job) : NAVPACK_OK;
    if (status == NAVPACK_OK)
        status = job->work(job);
    finish_claim(job->store, key, status == NAVPACK_OK ? job->out : NULL);
    if (job->workspace->tiles.capacity > MAX_IDLE_BYTES)
        map_workspace_free(job->workspace);
    return status;
}

static navpack_status run_file_job(const map_job *job)
{
    if (!job->store->files_may_change)
        return run_job_once(job, span_of("path"), span_of(job->path), true);
    /* A file can change without its modification time changing, so identify it by its bytes. */
    TRY(read_file(job));
    return run_job_once(job, span_of("file"), buffer_span(&job->workspace->file), false);
}

navpack_status map_store_file(map_store *store, map_workspace *workspace, const char *path,
                              stored_map *out, navpack_error *error)
{
    return run_file_job(&(map_job){store, workspace, path, .work = process_map_file, out, error});
}

navpack_status map_store_pixels(map_store *store, map_workspace *workspace, const image *picture,
                                stored_map *out, navpack_error *error)
{
    const int form[] = {picture->width, picture->height, picture->channels};
    return run_job_once(
        &(map_job){store, workspace, .pixels = picture, .work = process_pixels, out, error},
        (span){form, sizeof form}, (span){picture->pixels, image_bytes(picture)}, false);
}

navpack_status map_store_made(map_store *store, map_workspace *workspace, const map_maker *maker,
                              stored_map *out, navpack_error *error)
{
    return run_job_once(
        &(map_job){store, workspace, .maker = maker, .work = process_made, out, error},
        span_of("name"), span_of(maker->name), false);
}

navpack_status map_store_layer(map_store *store, map_workspace *workspace,
                               const navpack_layer *given, stored_map *out, navpack_error *error)
{
    layer array;
    map_job job = {store, workspace, given->path, .work = process_layer, out, error};
    if (given->path)
        return run_file_job(&job);
    TRY(layer_of_array(given->array, &array, error));
    const int form[] = {array.values.width, array.values.height, array.depth, (int)array.dtype};
    job.values = &array;
    return run_job_once(&job, (span){form, sizeof form},
                        (span){array.values.pixels, image_bytes(&array.values)}, false);
}
