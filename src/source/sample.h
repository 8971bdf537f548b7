/* What a source hands to a build: samples, their maps, and inputs that it had to skip. */
#ifndef SOURCE_SAMPLE_H
#define SOURCE_SAMPLE_H

#include <navpack/prepare.h>

#include "base/buffer.h"
#include "base/checksum.h"
#include "codec/image.h"
#include "os/file.h"
#include "pack/schema.h"
#include "raster/affine.h"
#include "raster/flatness.h"

/* A map or a layer that is in the pack. */
typedef struct stored_map {
    tiles_name tiles; /* its own size; the name is set only for a layer, or with FIT_NATIVE */
    digest name;      /* of a map's file, at the canvas's size */
    map_loss loss;    /* of a map */
    layer_form form;  /* of a layer, less its name */
} stored_map;

/* Zeroed, a sample has no layers. */
typedef struct layer_set {
    size_t count;
    layer_form *forms; /* in order of name */
    tiles_name *files;
} layer_set;

typedef struct step_array {
    field form;     /* its name, type and row shape */
    span bytes;     /* `length` rows */
    bool is_single; /* it is one of the sample's own arrays, with one row and no steps */
} step_array;

/* The fields that are not standard ones. Zeroed, a sample has none. */
typedef struct step_set {
    uint64_t length;
    step_array *arrays; /* the sink may reorder them */
    size_t count;
} step_set;

/* Bits of a sample's `losses` that only choose the advice for points that miss the canvas. */
enum {
    HINT_HAS_BOUNDS = 1 << LOSSES,
    HINT_AXES_SWAPPED = 2 << LOSSES, /* its start is within its bounds only as (y, x) */
};

/* All text is valid UTF-8. What is NULL is absent. */
typedef struct sample {
    const char *id;
    bool numbered; /* the id is only a stem: the build adds "-0", "-1" and so on */
    const char *instruction;
    span path;       /* of points */
    bool start_only; /* `path` holds only where to start: the answer is not known */
    affine to_pixels;
    const double *given_heading; /* in degrees, as the corpus has it */
    const stored_map *map;
    const char *map_name; /* relative to the corpus */
    layer_set layers;
    point corner;    /* of the map and the layers, on the canvas */
    unsigned losses; /* a bit for each map_loss but the map's own, and any hints */
    span notes; /* warnings, as text/words.h has them; equal ones are given once, with a count */
    step_set steps;
    /* Every other field, such as the heading, tags and meta, just as it is to be stored. */
    span cells[STANDARD_FIELDS];
} sample;

/* Why an input was skipped. A kind of corpus may have reasons of its own. */
#define SKIP_MISSING_MAP "missing_map"
#define SKIP_EMPTY_PATH "empty_path"
#define SKIP_BAD_INPUT "bad_input"

/* A map that is made only if it is not in the pack yet. A kind of source has this as the first
 * member of its own struct. */
typedef struct map_maker {
    const char *name; /* which tells it from the corpus's others */
    navpack_status (*make)(const struct map_maker *self, buffer *memory, image *out,
                           navpack_error *error);
} map_maker;

typedef struct sink sink;

struct sink {
    /* Of the input at hand. A source sets them as it learns them. */
    const char *split;
    const char *label; /* for skipped.jsonl */

    bool skips_bad; /* an input's error does not stop the build */

    /* Told of each file whose presence or contents decide the samples. May be NULL. */
    void (*looks_for)(sink *to, const char *path);

    /* Each takes a map into the pack. */
    navpack_status (*store_pixels)(sink *to, const image *picture, stored_map *out,
                                   navpack_error *error);
    navpack_status (*store_map)(sink *to, const char *path, stored_map *out, navpack_error *error);
    navpack_status (*store_made)(sink *to, const map_maker *maker, stored_map *out,
                                 navpack_error *error);
    navpack_status (*store_layer)(sink *to, const navpack_layer *given, stored_map *out,
                                  navpack_error *error);
    navpack_status (*add)(sink *to, const sample *item, navpack_error *error);
    /* `detail` may start with the path of a file in the corpus. */
    navpack_status (*skip)(sink *to, const char *reason, const char *detail, navpack_error *error);
};

/* How a source asks whether a file is there. */
static inline bool sink_finds(sink *to, const char *path)
{
    if (to->looks_for)
        to->looks_for(to, path);
    return file_kind_of(path) != FILE_ABSENT;
}

#endif
