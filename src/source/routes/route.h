/* One entry of a published corpus to samples. */
#ifndef SOURCE_ROUTES_ROUTE_H
#define SOURCE_ROUTES_ROUTE_H

#include "route/metrics.h"
#include "source/routes/corpus.h"

/* A kind sets the first five, fills in the rest from the entry, and then gives each instruction. */
typedef struct route {
    const source *corpus;
    const value *entry;
    arena *memory;
    sink *to;
    navpack_error *error;

    const char *scan; /* which names its graph and its map */
    const char *tag;
    const value *language; /* optional: a second tag, if it is text */
    size_t count;
    double (*world)[3];
    point *floor;    /* with x as the row, as path_read has them */
    bool start_only; /* the answer is withheld */
    double heading;  /* radians from the floor's first axis toward its second, or NaN */
    const char *const *used_keys; /* which are left out of meta; ending in NULL */
    /* Optional: turns [left, top, right, bottom] of --maps into metres on the floor. */
    void (*project)(const source *corpus, map_bounds *edges);

    sample item;
    stored_map map;
    float canvas_heading;
    bool skipped;
} route;

/* Text, or a number as it was written. Not empty. */
MUST_USE navpack_status route_name(const value *item, const char **out, navpack_error *error);

/* Reads a key of the entry, which must be there. */
MUST_USE navpack_status route_read_name(const route *way, const char *key, const char **out);

/* This and route_read_nodes read a key of `object`: the entry, or an object within it. A heading
 * that is absent is NaN. */
MUST_USE navpack_status route_read_heading(const route *way, const value *object, const char *key,
                                           double *out);

/* Makes room for `count` points. */
MUST_USE navpack_status route_reserve(route *way, size_t count);

/* Reads a list of the ids of nodes in the route's scan, each linked to the next. */
MUST_USE navpack_status route_read_nodes(route *way, const value *object, const char *key);

/* Reads three finite numbers. */
MUST_USE navpack_status route_read_point(const value *item, double out[3], navpack_error *error);

/* Takes the route's map into the pack, or skips the entry if that is missing. */
MUST_USE navpack_status route_place(route *way);

/* Adds a sample, unless the entry was skipped. */
MUST_USE navpack_status route_add(route *way, const char *id, const value *instruction,
                                  scoring how);

/* Parses an input and calls `load`, whose errors get the input's place and the entry's label. */
MUST_USE navpack_status route_load(const source *corpus, const source_input *input, arena *memory,
                                   sink *to, navpack_status (*load)(route *, const source_input *),
                                   navpack_error *error);

#endif
