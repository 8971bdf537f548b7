/* Writes and parses the header of a safetensors file. The header is an 8-byte length, followed by
 * that many bytes of JSON with each tensor's type, shape and byte range. */
#ifndef PACK_SAFETENSORS_H
#define PACK_SAFETENSORS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "codec/value.h"

#define SAFETENSORS_METADATA "__metadata__"

typedef struct tensor_entry {
    const char *name;
    navpack_dtype dtype;
    int ndim;
    uint64_t shape[NAVPACK_MAX_DIMS];
    uint64_t offset; /* from the end of the header */
    uint64_t bytes;
} tensor_entry;

/* Replaces the contents of `out` with a header, padded to a multiple of 128 bytes. The tensors are
 * laid out one after another in the order given; their `offset` members are ignored. */
void safetensors_write_header(const tensor_entry *tensors, size_t count, buffer *out);

/* The same, with `metadata`, which is a JSON object of strings, and padded to a multiple of
 * `alignment` bytes. */
void safetensors_write_header_with(const tensor_entry *tensors, size_t count, const char *metadata,
                                   size_t alignment, buffer *out);

/* Parses the header at the start of `bytes`. Sets `size` to its size, including the 8-byte
 * length. */
MUST_USE navpack_status safetensors_parse_header(span bytes, arena *memory, const value **header,
                                                 uint64_t *size, navpack_error *error);

/* Finds the type of a tensor. */
MUST_USE navpack_status safetensors_type_of(const value *header, const char *name,
                                            navpack_dtype *out, navpack_error *error);

/* Finds a tensor, and checks that it has type `dtype` and that its shape matches its byte range.
 * The caller must check that the range lies within the file. */
MUST_USE navpack_status safetensors_find(const value *header, const char *name, navpack_dtype dtype,
                                         tensor_entry *out, navpack_error *error);

#endif
