/* Turns one entry of a published corpus into samples: the steps that all of these corpora share. */
#ifndef SOURCE_ROUTES_ROUTE_H
#define SOURCE_ROUTES_ROUTE_H

#include "route/metrics.h"
#include "source/routes/corpus.h"

/* The state of loading one entry. route_load sets the first group of members, and the kind fills in
 * the second from the entry. The kind then calls route_prepare_sample once, and route_add for each
 * instruction. The last group holds the results of those functions. */
typedef struct route {
    const source *corpus;
    const value *entry;
    arena *memory;
    sink *to;
    navpack_error *error;

    const char *scan; /* the name of the route's graph and map */
    const char *tag;
    const value *language; /* optional: a second tag, if it is text */
    size_t count;          /* the number of points */
    double (*world)[3];    /* the points in the corpus's own axes */
    point *floor;    /* the points in metres on the floor, with x in `row`, as from path_read */
    bool start_only; /* only the start is known, as in a test split */
    double heading;  /* radians from the floor's first axis toward its second, or NaN */
    const char *const *used_keys; /* the keys to leave out of meta, ending in NULL */
    const value *with_ids; /* the object that may hold token ids: the entry, unless the kind says */
    /* For an entry with several instructions: their number, and which one route_add is to add. */
    size_t instruction_count, instruction_index;
    /* Optional: turns [left, top, right, bottom] of --maps into metres on the floor. */
    void (*project)(const source *corpus, map_bounds *edges);

    sample item;
    stored_map map;
    map_bounds canvas_bounds;
    float canvas_heading;
    bool skipped; /* the map is missing, so the entry gives no samples */
} route;

/* Reads a name that is text, or a number exactly as it was written. Fails if it is empty. */
MUST_USE navpack_status route_name(const value *item, const char **out, navpack_error *error);

/* Reads a required key of the entry as a name, like record_name. Fails if it is empty. */
MUST_USE navpack_status route_read_name(const route *current, const char *key, const char **out);

/* Reads a heading from a key of `object`, which is the entry or an object within it. Sets `*out` to
 * NaN if the key is absent. */
MUST_USE navpack_status route_read_heading(const route *current, const value *object,
                                           const char *key, double *out);

/* Allocates `world` and `floor` for `count` points. */
MUST_USE navpack_status route_reserve(route *current, size_t count);

/* Reads the route's points from a key of `object`, which lists ids of nodes in the route's scan.
 * Each node must be linked to the next, or be repeated. */
MUST_USE navpack_status route_read_nodes(route *current, const value *object, const char *key);

/* Reads a point: a list of three finite numbers. */
MUST_USE navpack_status route_read_point(const value *item, double out[3], navpack_error *error);

/* Stores the route's map, and fills in everything in the sample but its id, instruction and scoring
 * rule. Skips the entry if its map is missing. */
MUST_USE navpack_status route_prepare_sample(route *current);

/* Adds the sample for one instruction, unless the entry was skipped. A NULL `id` is reported as a
 * lack of memory. `instruction` may be NULL with --tokenizer given. */
MUST_USE navpack_status route_add(route *current, const char *id, const value *instruction,
                                  scoring how);

/* Parses an input and calls `load`. Prefixes any error with the input's location, and with the
 * entry's id if `load` has set that as the sink's label. */
MUST_USE navpack_status route_load(const source *corpus, const source_input *input, arena *memory,
                                   sink *to, navpack_status (*load)(route *, const source_input *),
                                   navpack_error *error);

#endif
