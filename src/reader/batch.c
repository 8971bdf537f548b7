#include "reader/batch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "raster/affine.h"
#include "reader/outputs.h"

typedef struct batch_entry {
    navpack_tensor tensor;
    tensor_buffer *memory;
    char name[OUTPUT_NAME_SIZE];
} batch_entry;

struct navpack_batch {
    int64_t size;
    size_t count;
    size_t capacity;
    batch_entry entries[];
};

navpack_batch *batch_new(int64_t size, size_t max_tensors)
{
    navpack_batch *batch = malloc(sizeof *batch + max_tensors * sizeof(batch_entry));
    if (batch)
        *batch = (navpack_batch){.size = size, .capacity = max_tensors};
    return batch;
}

size_t batch_tensor_bytes(const navpack_tensor *form, int64_t rows)
{
    size_t bytes = dtype_size(form->dtype);
    for (int i = 0; i < form->ndim; i++) {
        if (__builtin_mul_overflow(bytes, MAX(form->shape[i], i == 0 ? rows : 0), &bytes))
            return SIZE_MAX;
    }
    return bytes;
}

void *batch_add(navpack_batch *batch, const navpack_tensor *form, tensor_buffer *memory)
{
    assert(batch->count < batch->capacity);
    batch_entry *entry = &batch->entries[batch->count++];
    *entry = (batch_entry){.tensor = *form, .memory = memory};
    strncat(entry->name, form->name, sizeof entry->name - 1);
    entry->tensor.name = entry->name;
    entry->tensor.data = memory->data;
    return memory->data;
}

void batch_narrow(navpack_batch *batch, const char *name, int64_t width)
{
    navpack_tensor *tensor = (navpack_tensor *)navpack_batch_tensor(batch, name);
    assert(tensor && width <= tensor->shape[1]);
    tensor->shape[1] = width;
}

tensor_buffer *batch_detach(navpack_batch *batch, size_t index)
{
    tensor_buffer *memory = batch->entries[index].memory;
    batch->entries[index].memory = NULL;
    return memory;
}

int64_t navpack_batch_size(const navpack_batch *batch)
{
    return batch->size;
}

const navpack_tensor *navpack_batch_tensor_at(const navpack_batch *batch, size_t index)
{
    return index < batch->count ? &batch->entries[index].tensor : NULL;
}

const navpack_tensor *navpack_batch_tensor(const navpack_batch *batch, const char *name)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (strcmp(batch->entries[i].name, name) == 0)
            return &batch->entries[i].tensor;
    }
    return NULL;
}

navpack_status navpack_batch_to_world(const navpack_batch *batch, int64_t sample, double *points,
                                      size_t count, navpack_error *error)
{
    const navpack_tensor *transforms =
        navpack_batch_tensor(batch, standard_fields[FIELD_TRANSFORM].name);
    if (!transforms)
        return FAIL_USAGE(error, "the batch has no \"transform\"; name it in `fields`");
    if (sample < 0 || sample >= batch->size)
        return FAIL_USAGE(error, "there is no sample %" PRId64 ": the batch has %" PRId64, sample,
                          batch->size);
    for (double *at = points; at < points + 2 * count; at += 2)
        affine_apply_inverse((const affine *)transforms->data + sample, (point){at[0], at[1]}, at);
    return NAVPACK_OK;
}

void navpack_batch_release(navpack_batch *batch)
{
    for (size_t i = 0; batch && i < batch->count; i++)
        tensor_buffer_release(batch->entries[i].memory);
    free(batch);
}
