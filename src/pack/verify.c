#include "pack/verify.h"

#include <inttypes.h>
#include <stdlib.h>

#include "os/folder.h"
#include "os/thread_pool.h"
#include "pack/cursor.h"
#include "pack/graph_file.h"
#include "pack/map_file.h"
#include "pack/side_file.h"
#include "pack/steps.h"
#include "pack/tile_file.h"

enum { MAPS_PER_ROUND = 64, BLOCKS_PER_READ = 64, SAMPLES_PER_TICK = 256 };

/* One thread's scratch memory for checking maps and tile files. */
typedef struct map_checker {
    map_scratch scratch;
    tile_reader tiles;
    buffer pixels;
} map_checker;

typedef struct verifier {
    const manifest *pack;
    const verify_listener *listener;
    bool intact; /* no damage has been found so far */
    vocabulary words;
    size_t token_count; /* SIZE_MAX if the vocabulary is damaged */
    cursor samples;
    arena memory;
    buffer bytes;
    hash_map seen_files;
    buffer maps;    /* of digest: the maps to check */
    buffer rasters; /* of tiled: the tile files to check */

    /* Maps and tile files are checked in parallel, in rounds of MAPS_PER_ROUND. Damage is reported
     * after each round, in order, on the calling thread. */
    thread_pool *threads;
    map_checker *checkers; /* one for each thread */
    size_t first_of_round; /* the index of the current round's first file */
    navpack_error faults[MAPS_PER_ROUND];
} verifier;

/* If `status` means that a file is damaged, reports the file to the listener and returns
 * NAVPACK_OK, so that the check continues. Running out of memory and cancellation end the check,
 * and so does damage if the listener has no `damaged` function. */
static navpack_status report_fault(verifier *check, const char *name, navpack_status status,
                                   const navpack_error *fault, navpack_error *error)
{
    if (status == NAVPACK_OK)
        return NAVPACK_OK;
    if (status == NAVPACK_ERROR_MEMORY || status == NAVPACK_ERROR_CANCELLED ||
        !check->listener->damaged)
        return FAIL(error, status, "%s", fault->message);
    check->intact = false;
    check->listener->damaged(name, fault, check->listener->context);
    return NAVPACK_OK;
}

static navpack_status report_progress(const verifier *check, navpack_error *error)
{
    const verify_listener *listener = check->listener;
    const double fraction = (double)check->first_of_round /
                            (double)MAX(check->pack->map_count + check->pack->tile_file_count, 1);
    return listener->tick ? listener->tick(fraction, listener->context, error) : NAVPACK_OK;
}

static navpack_status check_side_files(verifier *check, navpack_error *error)
{
    navpack_error fault;
    for (side_file which = 0; which < SIDE_GRAPH; which++)
        TRY(report_fault(check, side_file_names[which],
                         side_file_read(check->pack, which, &check->bytes, &fault), &fault, error));
    if (check->intact)
        TRY(report_fault(check, side_file_names[SIDE_VOCAB],
                         side_file_read_vocabulary(check->pack, &check->words, &fault), &fault,
                         error));
    const size_t tokens = tokenizer_count(&check->pack->settings.tokenizer, &check->words);
    check->token_count = check->intact ? tokens : SIZE_MAX;
    if (!check->pack->side_files[SIDE_GRAPH].name)
        return NAVPACK_OK;
    nav_graph graph;
    const navpack_status status = graph_file_read(check->pack, &graph, &fault);
    graph_free(&graph);
    return report_fault(check, side_file_names[SIDE_GRAPH], status, &fault, error);
}

/* Appends `item` to a list of files to check, unless it has been listed already. `item` starts with
 * the digest that names the file. */
static navpack_status list_file(verifier *check, buffer *list, span item, navpack_error *error)
{
    uint32_t *uses = hash_map_put(&check->seen_files, item.data, sizeof(digest));
    if (uses && *uses == 0) {
        *uses = 1;
        buffer_append(list, item.data, item.size);
    }
    return uses ? buffer_status(list, error) : FAIL_MEMORY(error);
}

static navpack_status list_map(verifier *check, span name, navpack_error *error)
{
    return list_file(check, &check->maps, name, error);
}

static navpack_status list_tile_files(verifier *check, field_role role, span cell,
                                      navpack_error *error)
{
    const manifest *pack = check->pack;
    const tile_file_ref *files = cell.data;
    for (size_t i = 0; i < cell.size / sizeof *files; i++) {
        const tiled raster = role == ROLE_TILES ? tiled_map(&pack->settings, files)
                                                : tiled_layer(&pack->schema.layers[i], &files[i]);
        TRY(list_file(check, &check->rasters, (span){&raster, sizeof raster}, error));
    }
    return NAVPACK_OK;
}

static navpack_status check_tokens(const verifier *check, span cell, navpack_error *error)
{
    const int32_t *tokens = cell.data;
    for (size_t i = 0; i < cell.size / sizeof *tokens; i++) {
        if (tokens[i] < 0 || (size_t)tokens[i] >= check->token_count)
            return FAIL_DATA(error, "%s/%s: the token id %d is not in the vocabulary",
                             check->pack->data_folder, check->samples.in.file->name, tokens[i]);
    }
    return NAVPACK_OK;
}

/* Reading a cell already validates the cell itself. This function also checks what the cells refer
 * to: step data and token ids at once, and maps and tile files later. */
static navpack_status check_sample(verifier *check, navpack_error *error)
{
    const schema *columns = &check->pack->schema;
    span cells[MAX_FIELDS];
    char no_rows;
    arena_reset(&check->memory);
    TRY(cursor_cells(&check->samples, &check->memory, cells, error));
    for (size_t id = 0; id < columns->count; id++) {
        const field *column = &columns->fields[id];
        if (column->per_step)
            TRY(steps_read(&check->samples, id, *(const uint64_t *)cells[FIELD_STEP_LENGTH].data,
                           (row_range){0, 0}, &no_rows, error));
        else if (column->role == ROLE_TOKENS)
            TRY(check_tokens(check, cells[id], error));
        else if (column->role == ROLE_MAP && column->stored)
            TRY(list_map(check, cells[id], error));
        else if (column->role == ROLE_TILES || column->role == ROLE_LAYERS)
            TRY(list_tile_files(check, column->role, cells[id], error));
    }
    return NAVPACK_OK;
}

static navpack_status check_batch_file(verifier *check, const pack_split *split,
                                       const pack_file *file, navpack_error *error)
{
    for (uint64_t sample = 0; sample < file->samples; sample++) {
        if (sample % SAMPLES_PER_TICK == 0)
            TRY(report_progress(check, error));
        TRY(cursor_seek(&check->samples, split, file->first_sample + sample, error));
        TRY(check_sample(check, error));
    }
    /* Reading the samples does not touch padding, or fields that this release does not know, so
     * check every block's checksum too. */
    const size_t stride = BLOCKS_PER_READ * BLOCK_BYTES;
    buffer_clear(&check->bytes);
    void *blocks = buffer_extend(&check->bytes, stride);
    for (uint64_t offset = 0; blocks && offset < batch_file_body_bytes(file); offset += stride)
        TRY(block_reader_read_uncached(&check->samples.in, offset / BLOCK_BYTES, blocks,
                                       MIN(stride, batch_file_body_bytes(file) - offset), error));
    return buffer_status(&check->bytes, error);
}

/* `index` counts through the maps first, and then through the tile files. */
static navpack_status check_file(const verifier *check, map_checker *checker, size_t index,
                                 navpack_error *error)
{
    const size_t maps = BUFFER_COUNT(&check->maps, digest);
    if (index >= maps)
        return tile_file_verify(check->pack, &checker->tiles,
                                &BUFFER_ITEMS(&check->rasters, tiled)[index - maps],
                                &checker->pixels, error);
    const image shape = settings_map_shape(&check->pack->settings);
    buffer_clear(&checker->pixels);
    uint8_t *pixels = buffer_extend(&checker->pixels, image_bytes(&shape));
    if (!pixels)
        return FAIL_MEMORY(error);
    return map_file_read(check->pack, NULL, BUFFER_ITEMS(&check->maps, digest)[index],
                         &checker->scratch, (pixel_target){pixels, NULL}, error);
}

static navpack_status check_map(void *context, size_t task, int thread, navpack_error *error)
{
    const verifier *check = context;
    return check_file(check, &check->checkers[thread], check->first_of_round + task, error);
}

static navpack_status list_stored_map(const char *path, void *check, navpack_error *error)
{
    digest name;
    if (!file_has_suffix(path, TENSOR_FILE_SUFFIX) || !digest_parse(file_base_name(path), &name))
        return NAVPACK_OK;
    return list_map(check, (span){&name, sizeof name}, error);
}

/* The maps that a damaged batch file refers to are unknown, so this lists every file in the folders
 * of maps. */
static navpack_status list_stored_maps(verifier *check, navpack_error *error)
{
    for (int first_byte = 0; first_byte <= UINT8_MAX; first_byte++) {
        file_path folder;
        TRY(file_path_format(&folder, error, "%s/" MAPS_FOLDER "/%02x", check->pack->data_folder,
                             (unsigned)first_byte));
        if (folder_list(folder.text, list_stored_map, check, error) == NAVPACK_ERROR_MEMORY)
            return NAVPACK_ERROR_MEMORY;
    }
    return NAVPACK_OK;
}

/* Compares a count in the manifest with what the samples use. That is meaningful only if all
 * samples could be read. */
static navpack_status check_count(verifier *check, const char *files, uint64_t claimed, size_t used,
                                  navpack_error *error)
{
    navpack_error fault;
    if (!check->intact || used == claimed)
        return NAVPACK_OK;
    error_format(&fault, NAVPACK_ERROR_DATA,
                 "%s/" MANIFEST_NAME ": it counts %" PRIu64 " %s, but the samples use %zu",
                 check->pack->folder, claimed, files, used);
    return report_fault(check, NULL, fault.code, &fault, error);
}

static navpack_status report_map(verifier *check, size_t index, const navpack_error *fault,
                                 navpack_error *error)
{
    if (fault->code == NAVPACK_OK)
        return NAVPACK_OK;
    file_path path;
    const char *folder = check->pack->data_folder;
    const size_t maps = BUFFER_COUNT(&check->maps, digest);
    TRY(index < maps
            ? named_file_path(&path, folder, MAPS_FOLDER, BUFFER_ITEMS(&check->maps, digest)[index],
                              error)
            : tile_file_path(&path, folder, BUFFER_ITEMS(&check->rasters, tiled)[index - maps].name,
                             error));
    return report_fault(check, path.text + strlen(folder) + 1, fault->code, fault, error);
}

static navpack_status check_maps(verifier *check, navpack_error *error)
{
    if (!check->intact)
        TRY(list_stored_maps(check, error));
    const size_t maps = BUFFER_COUNT(&check->maps, digest);
    const size_t count = maps + BUFFER_COUNT(&check->rasters, tiled);
    TRY(check_count(check, "maps", check->pack->map_count, maps, error));
    TRY(check_count(check, "tile files", check->pack->tile_file_count, count - maps, error));
    for (; check->first_of_round < count; check->first_of_round += MAPS_PER_ROUND) {
        const size_t tasks = MIN(count - check->first_of_round, MAPS_PER_ROUND);
        TRY(report_progress(check, error));
        pool_run_all(check->threads, tasks, check_map, check, check->faults);
        for (size_t i = 0; i < tasks; i++)
            TRY(report_map(check, check->first_of_round + i, &check->faults[i], error));
    }
    return NAVPACK_OK;
}

static navpack_status check_everything(verifier *check, int threads, navpack_error *error)
{
    const manifest *pack = check->pack;
    TRY(cursor_open(&check->samples, pack, error));
    check->checkers = calloc((size_t)threads, sizeof *check->checkers);
    if (!check->checkers)
        return FAIL_MEMORY(error);
    TRY(pool_start(&check->threads, threads, error));
    TRY(check_side_files(check, error));
    for (const pack_split *split = pack->splits; split < pack->splits + pack->split_count;
         split++) {
        for (size_t i = split->first_file; i < split->first_file + split->file_count; i++) {
            navpack_error fault;
            TRY(report_fault(check, pack->files[i].name,
                             check_batch_file(check, split, &pack->files[i], &fault), &fault,
                             error));
        }
    }
    return check_maps(check, error);
}

navpack_status verify_pack(const manifest *pack, int threads, const verify_listener *listener,
                           navpack_error *error)
{
    verifier *check = calloc(1, sizeof *check);
    if (!check)
        return FAIL_MEMORY(error);
    check->pack = pack;
    check->listener = listener;
    check->intact = true;
    const navpack_status status = check_everything(check, threads, error);

    pool_stop(check->threads);
    for (int i = 0; check->checkers && i < threads; i++) {
        map_scratch_free(&check->checkers[i].scratch);
        tile_reader_free(&check->checkers[i].tiles);
        buffer_free(&check->checkers[i].pixels);
    }
    free(check->checkers);
    cursor_close(&check->samples);
    buffer_free(&check->maps);
    buffer_free(&check->rasters);
    hash_map_free(&check->seen_files);
    buffer_free(&check->bytes);
    arena_free(&check->memory);
    vocabulary_free(&check->words);
    free(check);
    return status;
}
