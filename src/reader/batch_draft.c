#include "reader/batch_draft.h"

#include <stdlib.h>

/* A smaller batch may still be in the processor's cache when the trainer takes it, so it is better
 * written with ordinary stores. */
#define STREAMED_BATCH_PIXELS (2 * MIB)

static bool reserve_rows(batch_draft *draft, size_t count)
{
    if (count <= draft->row_capacity)
        return true;
    batch_row *rows = realloc(draft->rows, count * sizeof *rows);
    if (!rows)
        return false;
    memset(rows + draft->row_capacity, 0, (count - draft->row_capacity) * sizeof *rows);
    draft->rows = rows;
    draft->row_capacity = count;
    return true;
}

navpack_status batch_draft_begin(batch_draft *draft, const reader_context *context, size_t rows,
                                 navpack_error *error)
{
    assert(rows > 0 && !draft->batch);
    const reader_config *config = context->config;
    draft->batch = batch_new((int64_t)rows, config->outputs.count);
    if (!draft->data)
        draft->data = calloc(config->outputs.count + 1, sizeof *draft->data);
    if (!draft->batch || !draft->data || !reserve_rows(draft, rows))
        return FAIL_MEMORY(error);
    const size_t pixels = (size_t)config->mask.size * (size_t)config->mask.size;
    draft->context = context;
    draft->row_count = rows;
    draft->streams = config->kernels.streams && rows * pixels >= STREAMED_BATCH_PIXELS;
    return NAVPACK_OK;
}

navpack_status batch_draft_add_large(batch_draft *draft, const output *tensor, navpack_tensor form,
                                     navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const navpack_allocator *allocator = &config->options.allocator;
    /* An epoch's short last batch gets as much memory as a full one, so that the pool can reuse its
     * buffer. */
    const int64_t full_rows = (int64_t)config_full_rows(config);
    const size_t bytes = batch_tensor_bytes(&form, output_is_steps(tensor) ? 0 : full_rows);
    tensor_buffer *memory = allocator->allocate
                                ? tensor_buffer_from_allocator(allocator, bytes)
                                : tensor_buffer_take(draft->context->buffers, bytes);
    if (!memory)
        return FAIL(error, NAVPACK_ERROR_MEMORY,
                    "out of memory for the \"%s\" of another batch; lower prefetch (%d) or "
                    "batch_size, or keep fewer batches",
                    tensor->name, config->options.prefetch);
    form.name = tensor->name;
    *batch_draft_data(draft, tensor) = batch_add(draft->batch, &form, memory);
    if ((uintptr_t)memory->data % sizeof(double) != 0)
        return FAIL_USAGE(error, "the allocator gave memory that is not aligned to 8 bytes");
    return NAVPACK_OK;
}

void batch_draft_free(batch_draft *draft)
{
    for (size_t i = 0; i < draft->row_capacity; i++)
        arena_free(&draft->rows[i].memory);
    free(draft->rows);
    free(draft->data);
}
