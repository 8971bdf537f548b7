/* The ways in which the copy limits write to a batch. */
#ifndef BENCH_STORES_H
#define BENCH_STORES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACHE_LINE 64

/* Addresses and sizes must be multiples of CACHE_LINE. */
typedef struct stores {
    void (*copy)(uint8_t *out, const uint8_t *in, size_t size);
    void (*clear)(uint8_t *out, size_t size);
} stores;

/* The widest that this CPU has. Where it has no streaming stores, they are plain ones. */
stores stores_choose(bool streaming);

#endif
