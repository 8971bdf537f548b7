/* Making a batch. Each tensor has its own buffer, so that keeping a small one keeps no large one.
 */
#ifndef READER_BATCH_H
#define READER_BATCH_H

#include <navpack/reader.h>

#include "reader/tensor_buffer.h"

/* An empty batch of `size` samples with room for `most_tensors`. NULL if memory runs out. */
navpack_batch *batch_new(int64_t size, size_t most_tensors);

/* Adds a tensor of the name, type and shape of `form`, with `extra` bytes after its elements.
 * Its memory has room for `reserved` samples, so that a short batch can use a full one's buffer.
 * Returns its data, not cleared, or NULL if memory runs out. */
void *batch_add(navpack_batch *batch, tensor_pool *buffers, const navpack_tensor *form,
                int64_t reserved, size_t extra);

/* Takes a tensor's memory out of the batch. The caller releases it. */
tensor_buffer *batch_detach(navpack_batch *batch, size_t index);

#endif
