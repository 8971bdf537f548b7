/* The header of a safetensors file: its own size in 8 bytes, then JSON that places each tensor. */
#ifndef PACK_SAFETENSORS_H
#define PACK_SAFETENSORS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "codec/value.h"

typedef struct tensor_entry {
    const char *name;
    navpack_dtype dtype;
    int ndim;
    uint64_t shape[NAVPACK_MAX_DIMS];
    uint64_t offset; /* from the end of the header */
    uint64_t bytes;
} tensor_entry;

/* Replaces `out` with the header of tensors that follow one another in this order, padded to a
 * multiple of 128 bytes. Their offsets are ignored. */
void safetensors_write_header(const tensor_entry *tensors, size_t count, buffer *out);

/* Parses the header that starts `bytes`, and gives its whole size. */
MUST_USE navpack_status safetensors_parse_header(span bytes, arena *memory, const value **header,
                                                 uint64_t *size, navpack_error *error);

/* Finds a tensor of a known type, whose shape must agree with its bytes. */
MUST_USE navpack_status safetensors_find(const value *header, const char *name, navpack_dtype dtype,
                                         tensor_entry *out, navpack_error *error);

#endif
