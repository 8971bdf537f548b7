/* Looks into a file to tell whether it holds records, and where. */
#ifndef SOURCE_RECORDS_PROBE_H
#define SOURCE_RECORDS_PROBE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/hash_map.h"
#include "base/limits.h"

/* An array of records within an object. */
typedef struct wrapped_records {
    size_t member; /* from 1 */
    const char *key;
} wrapped_records;

typedef struct file_probe {
    bool is_table; /* so that probe_file has refused it */
    bool meant;    /* it holds records, or is empty, or is broken where they would be */
    /* If none of its first entries can be a sample, what they are instead. */
    const char *reject_reason;
    wrapped_records wrapped[LIMIT_SPLITS];
    size_t wrapped_count;
} file_probe;

/* A table, or a file that is no JSON at all, is an error. Text in `out` lives in `memory`. */
MUST_USE navpack_status probe_file(const char *path, bool named_as_json, arena *memory,
                                   file_probe *out, navpack_error *error);

/* Adds a file's ids to `seen` under its `number`, from 1, and tells whether another file had one of
 * them. Stops after `most_records`, or at the first record without an id, and leaves errors to the
 * build. */
bool probe_repeats_ids(const char *path, uint32_t number, uint64_t most_records, hash_map *seen);

#endif
