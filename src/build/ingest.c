/* The calling thread cuts the corpus into chunks, the pool encodes them, and the calling thread
 * appends them to the spool in order. A ring of chunks bounds the memory, and makes the first
 * error in the corpus the one reported, however the threads run. */
#include "build/ingest.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "build/encoder.h"
#include "build/fingerprints.h"
#include "build/spool.h"
#include "os/folder.h"

enum { CHUNKS_PER_THREAD = 4, MAX_CHUNK_INPUTS = 32 };

typedef struct chunk {
    pool_job job;
    struct ingester *owner;
    arena texts;
    source_input inputs[MAX_CHUNK_INPUTS];
    uint64_t numbers[MAX_CHUNK_INPUTS];
    size_t count;
    double fraction; /* of the corpus that comes before it */
    buffer entries;
    buffer fingerprints;
    uint64_t samples;
} chunk;

typedef struct worker {
    encoder sink;
    arena memory;
} worker;

typedef struct ingester {
    build_run *run;
    source *corpus;
    uint64_t first, stride;
    uint64_t seen; /* inputs so far, of all shards */
    map_store maps;
    worker *workers;
    chunk *ring;
    size_t capacity;
    size_t submitted, committed;
    atomic_bool stopping;
    file_path spool_path;
    int spool;
    file_path fingerprints_path;
    int fingerprints; /* only a shard keeps them */
} ingester;

static navpack_status encode_input(chunk *part, size_t index, worker *own, navpack_error *error)
{
    const ingester *all = part->owner;
    encoder *to = &own->sink;
    const size_t size_before = part->entries.size;
    to->out = &part->entries;
    to->fingerprints = all->fingerprints >= 0 ? &part->fingerprints : NULL;
    to->input = part->numbers[index];
    to->location = part->inputs[index].location;
    to->samples = 0;
    arena_reset(&own->memory);
    const navpack_status status =
        source_load(all->corpus, &part->inputs[index], &own->memory, &to->base, error);
    if (status == NAVPACK_OK)
        part->samples += to->samples;
    if (status != NAVPACK_ERROR_DATA)
        return status;
    if (!all->run->options.source.skip_bad) {
        const char *reject_reason = part->inputs[index].file->reject_reason;
        error_append(error, reject_reason ? "; %s" : " (%s)",
                     reject_reason ? reject_reason : SKIP_BAD_REMEDY);
        return status;
    }
    buffer_truncate(&part->entries, size_before);
    return to->base.skip(&to->base, SKIP_BAD_INPUT, error->message, error);
}

static navpack_status encode_chunk(void *context, size_t task, int thread, navpack_error *error)
{
    chunk *part = context;
    (void)task;
    for (size_t i = 0; i < part->count && !atomic_load(&part->owner->stopping); i++)
        TRY(encode_input(part, i, &part->owner->workers[thread], error));
    return NAVPACK_OK;
}

/* NAVPACK_END once the corpus has no more, though the chunk may hold its last inputs. */
static navpack_status fill_chunk(ingester *all, chunk *part, navpack_error *error)
{
    const size_t wanted = MIN(all->corpus->kind->inputs_per_task, MAX_CHUNK_INPUTS);
    arena_reset(&part->texts);
    buffer_clear(&part->entries);
    buffer_clear(&part->fingerprints);
    part->count = part->samples = 0;
    part->fraction = source_fraction(all->corpus);
    while (part->count < wanted) {
        source_input *input = &part->inputs[part->count];
        TRY(source_next(all->corpus, input, error));
        if (all->seen % all->stride == all->first) {
            TRY(source_keep(input, &part->texts, error));
            part->numbers[part->count++] = all->seen;
        }
        all->seen++;
    }
    return NAVPACK_OK;
}

static navpack_status commit_oldest(ingester *all, navpack_error *error)
{
    chunk *part = &all->ring[all->committed % all->capacity];
    TRY(run_wait(all->run, all->run->threads, &part->job, part->fraction, error));
    all->committed++;
    all->run->progress.samples += part->samples;
    TRY(buffer_status(&part->fingerprints, error));
    TRY(file_append(all->fingerprints, all->fingerprints_path.text,
                    buffer_span(&part->fingerprints), error));
    return file_append(all->spool, all->spool_path.text, buffer_span(&part->entries), error);
}

static navpack_status encode_all(ingester *all, navpack_error *error)
{
    navpack_error late;
    navpack_status reading = NAVPACK_OK;
    while (reading == NAVPACK_OK) {
        if (all->submitted - all->committed == all->capacity)
            TRY(commit_oldest(all, error));
        chunk *part = &all->ring[all->submitted++ % all->capacity];
        reading = fill_chunk(all, part, &late);
        part->owner = all;
        part->job = (pool_job){.run = encode_chunk, .context = part, .tasks = 1};
        pool_submit(all->run->threads, &part->job);
    }
    while (all->committed < all->submitted)
        TRY(commit_oldest(all, error));
    if (reading != NAVPACK_END)
        return FAIL(error, reading, "%s", late.message);
    if (all->fingerprints >= 0)
        TRY(file_finish(&all->fingerprints, all->fingerprints_path.text, error));
    return file_finish(&all->spool, all->spool_path.text, error);
}

static navpack_status start_fingerprints(ingester *all, navpack_error *error)
{
    const source *corpus = all->corpus;
    buffer *list = &all->ring[0].fingerprints;
    for (size_t i = 0; i < corpus->file_count; i++)
        fingerprints_add(list, corpus->files[i].path,
                         source_relative(corpus, corpus->files[i].path));
    TRY(buffer_status(list, error));
    TRY(file_create(all->fingerprints_path.text, &all->fingerprints, error));
    return file_append(all->fingerprints, all->fingerprints_path.text, buffer_span(list), error);
}

static navpack_status set_up(ingester *all, const char *folder, navpack_error *error)
{
    const size_t threads = (size_t)all->run->options.threads;
    all->capacity = CHUNKS_PER_THREAD * threads;
    all->ring = calloc(all->capacity, sizeof *all->ring);
    all->workers = calloc(threads, sizeof *all->workers);
    if (!all->ring || !all->workers)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < threads; i++) {
        all->workers[i].sink = encoder_new(&all->run->rules, &all->maps);
        all->workers[i].sink.corpus = all->corpus;
    }
    TRY(folder_make(folder, error));
    TRY(file_path_join(&all->spool_path, folder, SPOOL_NAME, error));
    TRY(file_path_join(&all->fingerprints_path, folder, FINGERPRINTS_NAME, error));
    if (all->corpus->graph_file.size > 0) {
        const span graph_file = buffer_span(&all->corpus->graph_file);
        file_path path;
        TRY(file_path_join(&path, folder, SPOOLED_GRAPH_NAME, error));
        TRY(file_write(path.text, &graph_file, 1, error));
    }
    if (all->run->options.shard.count > 0)
        TRY(start_fingerprints(all, error));
    return file_create(all->spool_path.text, &all->spool, error);
}

static void tear_down(ingester *all)
{
    atomic_store(&all->stopping, true);
    while (all->submitted > all->committed)
        pool_cancel(all->run->threads, &all->ring[--all->submitted % all->capacity].job);
    for (size_t i = 0; all->ring && i < all->capacity; i++) {
        arena_free(&all->ring[i].texts);
        buffer_free(&all->ring[i].entries);
        buffer_free(&all->ring[i].fingerprints);
    }
    for (int64_t i = 0; all->workers && i < all->run->options.threads; i++) {
        encoder_free(&all->workers[i].sink);
        arena_free(&all->workers[i].memory);
    }
    free(all->workers);
    free(all->ring);
    file_close(&all->spool);
    file_close(&all->fingerprints);
    map_store_free(&all->maps);
}

navpack_status ingest(build_run *run, source *corpus, const char *folder, navpack_error *error)
{
    const shard_option shard = run->options.shard;
    ingester all = {.run = run,
                    .corpus = corpus,
                    .first = (uint64_t)shard.index,
                    .stride = (uint64_t)MAX(shard.count, 1),
                    .spool = -1,
                    .fingerprints = -1};
    map_store_init(&all.maps, &run->options, &run->disk, folder);
    navpack_status status = set_up(&all, folder, error);
    if (status == NAVPACK_OK)
        status = encode_all(&all, error);
    tear_down(&all);
    return status;
}
