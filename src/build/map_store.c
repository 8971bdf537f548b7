#include "build/map_store.h"

#include "build/spool.h"
#include "codec/png_libpng.h"
#include "pack/map_file.h"

void map_store_init(map_store *store, const build_options *options, syncer *disk,
                    const char *folder)
{
    *store = (map_store){.options = options, .disk = disk, .folder = folder};
    mutex_init(&store->lock);
}

void map_store_free(map_store *store)
{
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
}

static bool recall(map_store *store, span key, stored_map *out)
{
    mutex_lock(&store->lock);
    const uint32_t place = hash_map_get(&store->places, key.data, key.size);
    if (place)
        *out = BUFFER_ITEMS(&store->known, stored_map)[place - 1];
    mutex_unlock(&store->lock);
    return place != 0;
}

/* If memory runs out here, the map is only decoded again. */
static void remember(map_store *store, span key, const stored_map *map)
{
    mutex_lock(&store->lock);
    buffer_append(&store->known, map, sizeof *map);
    uint32_t *place = store->known.failed ? NULL : hash_map_put(&store->places, key.data, key.size);
    if (place)
        *place = (uint32_t)BUFFER_COUNT(&store->known, stored_map);
    mutex_unlock(&store->lock);
}

/* A map's name is its checksum, so a file that exists has the same bytes, or soon will: the thread
 * that created it reports if writing fails. */
static navpack_status write_once(map_store *store, const map_contents *contents, stored_map *out,
                                 navpack_error *error)
{
    file_path path;
    out->name = contents->name;
    TRY(spool_map_path(&path, store->folder, contents->name, error));
    navpack_status status =
        file_write(path.text, contents->parts, COUNT_OF(contents->parts), error);
    if (status == NAVPACK_ERROR_CONFLICT)
        return NAVPACK_OK;
    if (status == NAVPACK_OK)
        status = syncer_note(store->disk, store->folder, contents->parts[1].size, error);
    if (status != NAVPACK_OK)
        store->spoiled = true;
    return status;
}

static navpack_status store_png(map_store *store, map_workspace *own, stored_map *out,
                                navpack_error *error)
{
    map_contents contents;
    TRY(map_file_of_png(buffer_span(&own->file), &own->header, &contents, error));
    return write_once(store, &contents, out, error);
}

static navpack_status store_fitted(map_store *store, map_workspace *own, const image *fitted,
                                   stored_map *out, navpack_error *error)
{
    if (store->options->image_store == STORE_PNG) {
        buffer_clear(&own->file);
        TRY(png_file_encode(fitted, &own->file, error));
        return store_png(store, own, out, error);
    }
    map_contents contents;
    TRY(map_file_of_pixels(fitted, &own->header, &contents, error));
    return write_once(store, &contents, out, error);
}

static image wanted_shape(const map_store *store)
{
    const int size = (int)store->options->source.image_size;
    return (image){size, size, (int)store->options->channels, NULL};
}

/* Takes the file that `own` holds. */
static navpack_status store_file(map_store *store, map_workspace *own, const char *path,
                                 stored_map *out, navpack_error *error)
{
    png_file png;
    image fitted = wanted_shape(store);
    TRY_AT(png_file_inspect(buffer_span(&own->file), &png, error), error, "%s", path);
    *out = (stored_map){.width = png.width,
                        .height = png.height,
                        .loss = flatness_of_png(&png, fitted.channels, own->flatness)};
    const bool as_it_is = store->options->image_store == STORE_PNG && png.width == fitted.width &&
                          png.height == fitted.height;
    /* What is stored as it is has to be acceptable to libpng now. */
    if (!as_it_is || png.has_odd_chunk)
        TRY_AT(fit_png(&png, &own->fitting, &fitted, error), error, "%s", path);
    return as_it_is ? store_png(store, own, out, error)
                    : store_fitted(store, own, &fitted, out, error);
}

navpack_status map_store_file(map_store *store, map_workspace *own, const char *path,
                              stored_map *out, navpack_error *error)
{
    if (!store->rereads && recall(store, span_of(path), out))
        return NAVPACK_OK;
    TRY(source_blame(path, file_read(path, &own->file, error), error));
    /* A file's times can hide a change, so one that may change is known by its bytes. */
    const digest bytes = store->rereads ? digest_of(own->file.data, own->file.size) : (digest){0};
    const span key = store->rereads ? (span){&bytes, sizeof bytes} : span_of(path);
    if (recall(store, key, out))
        return NAVPACK_OK;
    TRY(store_file(store, own, path, out, error));
    remember(store, key, out);
    return NAVPACK_OK;
}

navpack_status map_store_pixels(map_store *store, map_workspace *own, const image *picture,
                                stored_map *out, navpack_error *error)
{
    const int shape[] = {picture->width, picture->height, picture->channels};
    const span parts[] = {{shape, sizeof shape}, {picture->pixels, image_bytes(picture)}};
    const digest contents = digest_of_parts(parts, COUNT_OF(parts));
    if (recall(store, (span){&contents, sizeof contents}, out))
        return NAVPACK_OK;
    image fitted = wanted_shape(store);
    *out = (stored_map){.width = picture->width,
                        .height = picture->height,
                        .loss = flatness_of_pixels(picture, fitted.channels)};
    TRY(fit_pixels(picture, &own->fitting, &fitted, error));
    TRY(store_fitted(store, own, &fitted, out, error));
    remember(store, (span){&contents, sizeof contents}, out);
    return NAVPACK_OK;
}
