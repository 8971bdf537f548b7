/* The caches, buffers and working memory that a reader uses for all of its batches. A context
 * belongs to one process. */
#ifndef READER_CONTEXT_H
#define READER_CONTEXT_H

#include "dataset/map_cache.h"
#include "dataset/tile_cache.h"
#include "reader/config.h"
#include "reader/tensor_buffer.h"

/* One thread's working memory. */
typedef struct thread_scratch {
    dataset_cursor *cursor;
    storage_reader files;
    uint8_t *pixels; /* room for two temporary images */
    size_t pixel_bytes;
    buffer sums;
    buffer canvas;
    buffer runs;
    buffer rewritten;
    buffer steps;
    buffer layer;
    view_scratch view;
    tokenized text;
} thread_scratch;

typedef struct reader_context {
    const reader_config *config;
    tensor_pool *buffers;
    map_cache *maps;   /* NULL if no whole maps are read */
    tile_cache *tiles; /* NULL if no tiles are */
    /* one for each thread of the pool, and a last one for the caller's thread */
    thread_scratch *scratch;
} reader_context;

/* The context must be closed whether or not this succeeds. */
MUST_USE navpack_status reader_context_open(reader_context *context, const reader_config *config,
                                            navpack_error *error);
void reader_context_close(reader_context *context);

#endif
