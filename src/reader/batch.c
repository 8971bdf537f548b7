#include "reader/batch.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/dtype.h"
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

navpack_batch *batch_new(int64_t size, size_t most_tensors)
{
    navpack_batch *batch = malloc(sizeof *batch + most_tensors * sizeof(batch_entry));
    if (batch)
        *batch = (navpack_batch){.size = size, .capacity = most_tensors};
    return batch;
}

void *batch_add(navpack_batch *batch, tensor_pool *buffers, const navpack_tensor *form,
                int64_t reserved, size_t extra)
{
    assert(batch->count < batch->capacity);
    size_t bytes = dtype_size(form->dtype);
    for (int i = 0; i < form->ndim; i++) {
        if (__builtin_mul_overflow(bytes, MAX(form->shape[i], i == 0 ? reserved : 0), &bytes))
            return NULL;
    }
    tensor_buffer *memory =
        __builtin_add_overflow(bytes, extra, &bytes) ? NULL : tensor_buffer_take(buffers, bytes);
    if (!memory)
        return NULL;
    batch_entry *entry = &batch->entries[batch->count++];
    *entry = (batch_entry){.tensor = *form, .memory = memory};
    snprintf(entry->name, sizeof entry->name, "%s", form->name);
    entry->tensor.name = entry->name;
    entry->tensor.data = memory->data;
    return memory->data;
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

void navpack_batch_release(navpack_batch *batch)
{
    for (size_t i = 0; batch && i < batch->count; i++)
        tensor_buffer_release(batch->entries[i].memory);
    free(batch);
}
