/* Turns one record into a sample, or into one sample for each of its "instructions". Files of
 * records and the writer both use this. */
#ifndef SOURCE_RECORDS_RECORD_H
#define SOURCE_RECORDS_RECORD_H

#include "source/records/optional_keys.h"

/* The key under which pack.records() gives what only a published corpus has, and the key within it
 * that tells it from a user's own "route". */
#define RECORD_ROUTE_KEY "route"
#define RECORD_RULE_KEY "scoring_rule"

/* What a program may pass to the writer along with a record. A record that comes with these may
 * lack its instruction and its path, unless `is_row` is set. */
typedef struct record_extras {
    const image *pixels;         /* the map, instead of "image"; or NULL */
    const navpack_layer *layers; /* ending in a layer with no name; or NULL */
    step_set steps;
    const char *refusal; /* why the program could not convert the record; or NULL */
    bool is_row;         /* the record is a row of a table, so it needs an instruction and a path */
} record_extras;

/* Passes a record's samples to the sink. `extras` is NULL for a record from a file. `ignored` is
 * NULL for a record from a program. */
MUST_USE navpack_status record_load(const source *corpus, const source_input *input,
                                    const value *entry, const record_extras *extras,
                                    const ignored_keys *ignored, arena *memory, sink *to,
                                    navpack_error *error);

/* Reads the record's "split", or uses its file's split if it has none. */
MUST_USE navpack_status record_split(const source_input *input, const value *entry, arena *memory,
                                     const char **out, navpack_error *error);

/* These two accept any value, and serve to find out what a file holds. They do not validate it. An
 * entry is likely a record if it has an instruction or a "path" list. It is a whole record if it
 * has an instruction or token ids, and also a "path" or a "start". */
bool record_is_likely(const value *entry);
bool record_is_whole(const value *entry);

/* The `advise_on_units` of a source_kind whose samples are records. */
void record_advise_on_units(double max_coordinate, const source_options *common, buffer *out);

#endif
