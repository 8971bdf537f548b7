/* Making a batch. Each tensor has its own buffer, so that keeping a small one keeps no large one.
 */
#ifndef READER_BATCH_H
#define READER_BATCH_H

#include <navpack/reader.h>

#include "reader/tensor_buffer.h"

/* An empty batch of `size` samples with room for `most_tensors`. NULL if memory runs out. */
navpack_batch *batch_new(int64_t size, size_t most_tensors);

/* The size of a tensor's elements, with room for `rows` samples at least. SIZE_MAX if it overflows.
 */
size_t batch_tensor_bytes(const navpack_tensor *form, int64_t rows);

/* Adds a tensor of the name, type and shape of `form`, which takes over `memory`. Returns its data.
 */
void *batch_add(navpack_batch *batch, const navpack_tensor *form, tensor_buffer *memory);

/* Takes a tensor's memory out of the batch. The caller releases it. */
tensor_buffer *batch_detach(navpack_batch *batch, size_t index);

#endif
