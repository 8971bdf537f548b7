#include "reader/context.h"

#include <stdlib.h>

#include "os/pages.h"
#include "reader/cache_size.h"

/* The large tensors that most batches have: maps, masks and patches. */
enum { IMAGE_TENSORS = 3 };

navpack_status reader_context_open(reader_context *context, const reader_config *config,
                                   navpack_error *error)
{
    /* Besides the prefetched batches, a trainer's loop holds one or two. */
    const size_t batches = (size_t)config->options.prefetch + 2;
    size_t large_tensors = IMAGE_TENSORS;
    FOR_EACH_OUTPUT (tensor, &config->outputs)
        large_tensors += output_is_steps(tensor) || tensor->kind == OUTPUT_LAYER ||
                         tensor->kind == OUTPUT_FEATURES;
    *context = (reader_context){
        .config = config,
        .buffers = tensor_pool_new(batches * large_tensors),
        .scratch = calloc((size_t)config->options.threads + 1, sizeof(thread_scratch)),
    };
    cache_budget budget = cache_size_for_maps(&config->options, config->workers);
    config->samples->cache_bytes = cache_size_for_samples(&budget);
    const bool tiles = config->tiled_maps || config->outputs.has_layers;
    if (config->whole_maps && tiles && !budget.is_shared)
        budget.limit /= 2;
    bool complete = context->buffers && context->scratch;
    if (config->whole_maps && !(context->maps = map_cache_new(config->samples, budget)))
        complete = false;
    if (tiles && !(context->tiles = tile_cache_new(budget)))
        complete = false;
    for (int i = 0; complete && i <= config->options.threads; i++) {
        context->scratch[i].cursor = dataset_new_cursor(config->samples);
        complete = context->scratch[i].cursor != NULL;
    }
    return complete ? NAVPACK_OK : FAIL_MEMORY(error);
}

static void free_scratch(thread_scratch *scratch)
{
    buffer *buffers[] = {&scratch->sums,      &scratch->canvas, &scratch->runs,
                         &scratch->rewritten, &scratch->steps,  &scratch->layer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    pages_release(scratch->pixels, scratch->pixel_bytes);
    view_scratch_free(&scratch->view);
    tokenized_free(&scratch->text);
    storage_reader_free(&scratch->files);
    dataset_free_cursor(scratch->cursor);
}

void reader_context_close(reader_context *context)
{
    for (int i = 0; context->scratch && i <= context->config->options.threads; i++)
        free_scratch(&context->scratch[i]);
    free(context->scratch);
    map_cache_free(context->maps);
    tile_cache_free(context->tiles);
    tensor_pool_close(context->buffers);
}
