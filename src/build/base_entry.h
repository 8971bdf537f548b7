/* Turns a sample of the pack of --base back into the spool entry that an ingest would have made. */
#ifndef BUILD_BASE_ENTRY_H
#define BUILD_BASE_ENTRY_H

#include "build/spool.h"
#include "pack/manifest.h"

/* Zero it to start. */
typedef struct base_entry_scratch {
    string_list words;
    buffer arrays;
    arena memory;
} base_entry_scratch;

/* `cells` has all of the sample's fields. The entry points into them and into `scratch`. Its
 * `input` is 0. */
MUST_USE navpack_status base_entry_make(const manifest *base, const pack_split *split,
                                        const span *cells, base_entry_scratch *scratch,
                                        spool_entry *out, navpack_error *error);

void base_entry_scratch_free(base_entry_scratch *scratch);

#endif
