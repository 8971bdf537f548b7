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
    hash_map_free(&store->by_path);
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

static bool recall(map_store *store, const char *path, stored_map *out)
{
    mutex_lock(&store->lock);
    const uint32_t place = hash_map_get(&store->by_path, path, strlen(path));
    if (place)
        *out = BUFFER_ITEMS(&store->known, stored_map)[place - 1];
    mutex_unlock(&store->lock);
    return place != 0;
}

/* If memory runs out here, the file is only read again. */
static void remember(map_store *store, const char *path, const stored_map *map)
{
    mutex_lock(&store->lock);
    buffer_append(&store->known, map, sizeof *map);
    uint32_t *place =
        store->known.failed ? NULL : hash_map_put(&store->by_path, path, strlen(path));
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

navpack_status map_store_file(map_store *store, map_workspace *own, const char *path,
                              stored_map *out, navpack_error *error)
{
    if (!store->rereads && recall(store, path, out))
        return NAVPACK_OK;
    png_file png;
    image fitted = wanted_shape(store);
    TRY(source_blame(path, file_read(path, &own->file, error), error));
    TRY_AT(png_file_inspect(buffer_span(&own->file), &png, error), error, "%s", path);
    *out = (stored_map){.width = png.width,
                        .height = png.height,
                        .loss = flatness_of_png(&png, fitted.channels, own->flatness)};
    if (store->options->image_store == STORE_PNG && png.width == fitted.width &&
        png.height == fitted.height) {
        /* The file is stored as it is, so libpng has to accept it now. */
        if (png.has_odd_chunk)
            TRY_AT(fit_png(&png, &own->fitting, &fitted, error), error, "%s", path);
        TRY(store_png(store, own, out, error));
    } else {
        TRY_AT(fit_png(&png, &own->fitting, &fitted, error), error, "%s", path);
        TRY(store_fitted(store, own, &fitted, out, error));
    }
    if (!store->rereads)
        remember(store, path, out);
    return NAVPACK_OK;
}

navpack_status map_store_pixels(map_store *store, map_workspace *own, const image *picture,
                                stored_map *out, navpack_error *error)
{
    image fitted = wanted_shape(store);
    *out = (stored_map){.width = picture->width,
                        .height = picture->height,
                        .loss = flatness_of_pixels(picture, fitted.channels)};
    TRY(fit_pixels(picture, &own->fitting, &fitted, error));
    return store_fitted(store, own, &fitted, out, error);
}
