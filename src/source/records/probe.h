/* Reads the start of a file to find out whether it holds records, and whether they are wrapped in
 * an object. */
#ifndef SOURCE_RECORDS_PROBE_H
#define SOURCE_RECORDS_PROBE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/hash_map.h"
#include "base/limits.h"

/* An array of records within an object. */
typedef struct wrapped_records {
    size_t member; /* the number of the array's member in the object, from 1 */
    const char *key;
} wrapped_records;

typedef struct file_probe {
    bool is_table; /* the file is a table in JSON, and probe_file has failed for that reason */
    /* Also true if the file is empty, or if broken JSON made it impossible to find out. */
    bool looks_like_records;
    /* If none of the first entries can be a sample, a description of what they are. Otherwise
     * NULL. */
    const char *reject_reason;
    wrapped_records wrapped[LIMIT_SPLITS];
    size_t wrapped_count;
} file_probe;

/* Fails if the file is a table, or if it is neither named as JSON nor looks like JSON. The strings
 * in `out` are allocated in `memory`. */
MUST_USE navpack_status probe_file(const char *path, bool named_as_json, arena *memory,
                                   file_probe *out, navpack_error *error);

/* Returns true if this file has an id that `seen` lists for another file. Adds the file's ids to
 * `seen`, with `file_number`, which counts from 1. Stops after `max_records`, or at the first
 * record without an id. Errors are left for the build to report. */
bool probe_repeats_ids(const char *path, uint32_t file_number, uint64_t max_records,
                       hash_map *seen);

#endif
