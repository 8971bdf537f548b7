/* The calling thread cuts the corpus into chunks of inputs, the thread pool encodes the chunks, and
 * the calling thread appends them to the spool in order. The chunks form a ring of fixed size,
 * which bounds memory use. Because they are committed in order, the error reported is always the
 * first in the corpus, however the threads are scheduled. */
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
    arena texts; /* owns the inputs' strings */
    source_input inputs[MAX_CHUNK_INPUTS];
    uint64_t numbers[MAX_CHUNK_INPUTS]; /* each input's index in the whole corpus */
    size_t count;
    double fraction; /* how much of the corpus comes before this chunk, from 0 to 1 */
    buffer entries;  /* the encoded spool entries */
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
    uint64_t first, stride; /* this shard takes the inputs whose index % stride == first */
    uint64_t inputs_read;   /* the number of inputs read so far, including other shards' */
    map_store maps;
    worker *workers;
    chunk *ring;
    size_t capacity;             /* the number of chunks in the ring */
    size_t submitted, committed; /* chunks given to the pool, and chunks written to the spool */
    atomic_bool stopping;
    file_path spool_path;
    int spool;
    file_path fingerprints_path;
    int fingerprints; /* a file descriptor; -1 unless this is a shard */
} ingester;

static navpack_status encode_input(chunk *work, size_t index, worker *thread_state,
                                   navpack_error *error)
{
    const ingester *state = work->owner;
    encoder *enc = &thread_state->sink;
    const size_t size_before = work->entries.size;
    enc->out = &work->entries;
    enc->fingerprints = state->fingerprints >= 0 ? &work->fingerprints : NULL;
    enc->input = work->numbers[index];
    enc->location = work->inputs[index].location;
    enc->samples = 0;
    arena_reset(&thread_state->memory);
    memory_failure_reset();
    navpack_status status =
        source_load(state->corpus, &work->inputs[index], &thread_state->memory, &enc->base, error);
    status = memory_failure_check(status, error);
    if (status == NAVPACK_OK)
        work->samples += enc->samples;
    if (status != NAVPACK_ERROR_DATA)
        return status;
    if (!state->run->options.source.skip_bad) {
        const char *reject_reason = work->inputs[index].file->reject_reason;
        error_append(error, reject_reason ? "; %s" : " (%s)",
                     reject_reason ? reject_reason : SKIP_BAD_REMEDY);
        return status;
    }
    /* Drop any samples that the input added before it failed. */
    buffer_truncate(&work->entries, size_before);
    return enc->base.skip(&enc->base, SKIP_BAD_INPUT, error->message, error);
}

static navpack_status encode_chunk(void *context, size_t task, int thread, navpack_error *error)
{
    chunk *work = context;
    (void)task;
    for (size_t i = 0; i < work->count && !atomic_load(&work->owner->stopping); i++)
        TRY(encode_input(work, i, &work->owner->workers[thread], error));
    return NAVPACK_OK;
}

/* Reads the next inputs into a chunk. Returns NAVPACK_END when the corpus is exhausted; the chunk
 * may still hold its last inputs. */
static navpack_status fill_chunk(ingester *state, chunk *work, navpack_error *error)
{
    const size_t wanted = MIN(state->corpus->kind->inputs_per_task, MAX_CHUNK_INPUTS);
    arena_reset(&work->texts);
    buffer_clear(&work->entries);
    buffer_clear(&work->fingerprints);
    work->count = work->samples = 0;
    work->fraction = source_fraction(state->corpus);
    while (work->count < wanted) {
        source_input *input = &work->inputs[work->count];
        TRY(source_next(state->corpus, input, error));
        if (state->inputs_read % state->stride == state->first) {
            TRY(source_copy_input(input, &work->texts, error));
            work->numbers[work->count++] = state->inputs_read;
        }
        state->inputs_read++;
    }
    return NAVPACK_OK;
}

/* Waits for the oldest chunk to be encoded, and appends it to the spool. */
static navpack_status commit_oldest(ingester *state, navpack_error *error)
{
    chunk *work = &state->ring[state->committed % state->capacity];
    TRY(run_wait(state->run, state->run->threads, &work->job, work->fraction, error));
    state->committed++;
    state->run->progress.samples += work->samples;
    TRY(buffer_status(&work->fingerprints, error));
    TRY(file_append(state->fingerprints, state->fingerprints_path.text,
                    buffer_span(&work->fingerprints), error));
    return file_append(state->spool, state->spool_path.text, buffer_span(&work->entries), error);
}

static navpack_status encode_all(ingester *state, navpack_error *error)
{
    /* An error in reading the corpus is held back until all earlier inputs have been encoded,
     * because one of those may fail first. */
    navpack_error read_error;
    navpack_status reading = NAVPACK_OK;
    while (reading == NAVPACK_OK) {
        if (state->submitted - state->committed == state->capacity)
            TRY(commit_oldest(state, error));
        chunk *work = &state->ring[state->submitted++ % state->capacity];
        reading = fill_chunk(state, work, &read_error);
        work->owner = state;
        work->job = (pool_job){.run = encode_chunk, .context = work, .tasks = 1};
        pool_submit(state->run->threads, &work->job);
    }
    while (state->committed < state->submitted)
        TRY(commit_oldest(state, error));
    if (reading != NAVPACK_END)
        return FAIL(error, reading, "%s", read_error.message);
    if (state->fingerprints >= 0)
        TRY(file_finish(&state->fingerprints, state->fingerprints_path.text, error));
    return file_finish(&state->spool, state->spool_path.text, error);
}

/* Starts a shard's list of inputs with the corpus's own files. The encoders add the other files
 * that they look for, such as maps. */
static navpack_status start_fingerprints(ingester *state, navpack_error *error)
{
    const source *corpus = state->corpus;
    buffer *list = &state->ring[0].fingerprints;
    for (size_t i = 0; i < corpus->file_count; i++)
        fingerprints_add(list, corpus->files[i].path,
                         source_relative(corpus, corpus->files[i].path));
    TRY(buffer_status(list, error));
    TRY(file_create(state->fingerprints_path.text, &state->fingerprints, error));
    return file_append(state->fingerprints, state->fingerprints_path.text, buffer_span(list),
                       error);
}

static navpack_status set_up(ingester *state, const char *folder, navpack_error *error)
{
    const size_t threads = (size_t)state->run->options.threads;
    state->capacity = CHUNKS_PER_THREAD * threads;
    state->ring = calloc(state->capacity, sizeof *state->ring);
    state->workers = calloc(threads, sizeof *state->workers);
    if (!state->ring || !state->workers)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < threads; i++) {
        state->workers[i].sink = encoder_new(&state->run->rules, &state->maps);
        state->workers[i].sink.corpus = state->corpus;
    }
    TRY(folder_make(folder, error));
    TRY(file_path_join(&state->spool_path, folder, SPOOL_NAME, error));
    TRY(file_path_join(&state->fingerprints_path, folder, FINGERPRINTS_NAME, error));
    if (state->corpus->graph_file.size > 0) {
        const span graph_file = buffer_span(&state->corpus->graph_file);
        file_path path;
        TRY(file_path_join(&path, folder, SPOOLED_GRAPH_NAME, error));
        TRY(file_write(path.text, &graph_file, 1, error));
    }
    if (state->run->options.shard.count > 0)
        TRY(start_fingerprints(state, error));
    return file_create(state->spool_path.text, &state->spool, error);
}

static void tear_down(ingester *state)
{
    atomic_store(&state->stopping, true);
    while (state->submitted > state->committed)
        pool_cancel(state->run->threads, &state->ring[--state->submitted % state->capacity].job);
    for (size_t i = 0; state->ring && i < state->capacity; i++) {
        arena_free(&state->ring[i].texts);
        buffer_free(&state->ring[i].entries);
        buffer_free(&state->ring[i].fingerprints);
    }
    for (int64_t i = 0; state->workers && i < state->run->options.threads; i++) {
        encoder_free(&state->workers[i].sink);
        arena_free(&state->workers[i].memory);
    }
    free(state->workers);
    free(state->ring);
    file_close(&state->spool);
    file_close(&state->fingerprints);
    map_store_free(&state->maps);
}

navpack_status ingest(build_run *run, source *corpus, const char *folder, navpack_error *error)
{
    const shard_option shard = run->options.shard;
    ingester state = {.run = run,
                      .corpus = corpus,
                      .first = (uint64_t)shard.index,
                      .stride = (uint64_t)MAX(shard.count, 1),
                      .spool = -1,
                      .fingerprints = -1};
    map_store_init(&state.maps, &run->options, &run->disk, folder);
    navpack_status status = set_up(&state, folder, error);
    if (status == NAVPACK_OK)
        status = encode_all(&state, error);
    tear_down(&state);
    return status;
}
