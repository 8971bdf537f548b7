/* One record to one sample. */
#ifndef SOURCE_RECORDS_RECORD_H
#define SOURCE_RECORDS_RECORD_H

#include "source/records/own_keys.h"

/* What a program may hand over beside a record. With these, its text and its path are optional. */
typedef struct record_extras {
    const image *pixels;         /* the map, in place of "image"; or NULL */
    const navpack_layer *layers; /* ending in one with no name; or NULL */
    step_set steps;
    const char *refusal; /* why the program could not convert the record; or NULL */
    bool is_row;         /* of a table: it needs its text and its path all the same */
} record_extras;

/* Loads one record. `extras` is NULL for a record from a file, and `ignored` for one from a
 * program. */
MUST_USE navpack_status record_load(const source *corpus, const source_input *input,
                                    const value *entry, const record_extras *extras,
                                    const ignored_keys *ignored, arena *memory, sink *to,
                                    navpack_error *error);

/* Reads "split", or takes the file's. */
MUST_USE navpack_status record_split(const source_input *input, const value *entry, arena *memory,
                                     const char **out, navpack_error *error);

/* These two take any value, to tell what a file holds. Whether it has text or a route, and whether
 * it has both. Neither need be sound. */
bool record_is_meant(const value *entry);
bool record_is_whole(const value *entry);

/* For a source_kind. */
void record_advise_on_units(double most, const source_options *common, buffer *out);

#endif
