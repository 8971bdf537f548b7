/* The functions that build a navpack_batch. Each tensor has its own buffer, so a caller who keeps a
 * small tensor does not keep the large ones alive. */
#ifndef READER_BATCH_H
#define READER_BATCH_H

#include <navpack/reader.h>

#include "reader/tensor_buffer.h"

/* Returns an empty batch of `size` samples with room for `max_tensors` tensors, or NULL if memory
 * runs out. */
navpack_batch *batch_new(int64_t size, size_t max_tensors);

/* The bytes that a tensor needs, with room for at least `rows` samples. SIZE_MAX if that
 * overflows. */
size_t batch_tensor_bytes(const navpack_tensor *form, int64_t rows);

/* Adds a tensor with the name, type and shape of `form`, and returns its data. The batch now owns
 * `memory`. */
void *batch_add(navpack_batch *batch, const navpack_tensor *form, tensor_buffer *memory);

/* Shortens the second axis of a tensor that has not been written yet. */
void batch_narrow(navpack_batch *batch, const char *name, int64_t width);

/* Takes a tensor's memory out of the batch. The caller releases it. */
tensor_buffer *batch_detach(navpack_batch *batch, size_t index);

#endif
