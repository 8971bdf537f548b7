/* The interface between a source and a build. A source passes its samples, their maps and the
 * inputs that it had to skip to a `sink`, which the build implements. */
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
#include "text/string_list.h"

/* A map or a layer that has been stored in the pack. */
typedef struct stored_map {
    /* The original size. The file name in it is set only for a layer, or with FIT_NATIVE. */
    tile_file_ref tiles;
    digest name;     /* for a map: the name of its file at the canvas's size */
    map_loss loss;   /* for a map: what was lost in storing it */
    layer_form form; /* for a layer: its description, with the name left empty */
} stored_map;

/* A sample's layers. A zeroed set is empty. */
typedef struct layer_set {
    size_t count;
    layer_form *forms;    /* sorted by name */
    tile_file_ref *files; /* in the same order */
} layer_set;

/* One field's values for all episode steps of a sample. */
typedef struct step_array {
    field form;     /* its name, type and row shape */
    span bytes;     /* `length` rows */
    bool is_single; /* it is one of the record's "arrays": a single row, not one for each step */
} step_array;

/* A sample's step fields and arrays, which are the fields that are not standard. A zeroed set is
 * empty. */
typedef struct step_set {
    uint64_t length;    /* the number of episode steps */
    step_array *arrays; /* the sink may reorder them */
    size_t count;
} step_set;

/* Extra bits in a sample's `losses`. They only select the advice that a build gives. */
enum {
    HINT_HAS_BOUNDS = 1 << LOSSES,
    HINT_AXES_SWAPPED = 2 << LOSSES, /* its start is within its bounds only as (y, x) */
    HINT_TOKEN_IDS = 4 << LOSSES,    /* its entry has token ids, which the build does not use */
};

/* All text is valid UTF-8. A member that is NULL is absent. */
typedef struct sample {
    const char *id;
    bool numbered; /* `id` is only a stem, to which the build adds "-0", "-1" and so on */
    bool lacks_id; /* the corpus gave it no id, so `id` starts with the number of its entry */
    const char *instruction;
    span token_ids;  /* of int32_t, with --tokenizer given */
    span path;       /* of points */
    bool start_only; /* `path` holds only the start, because the correct route is not known */
    bool without_mask;
    affine to_pixels;            /* from the corpus's coordinates to the canvas's pixels */
    const double *given_heading; /* in degrees, as the corpus wrote it */
    const stored_map *map;
    const char *map_name; /* relative to the corpus */
    layer_set layers;
    point corner;    /* the bottom right corner of the map and the layers, on the canvas */
    unsigned losses; /* A bit for each map_loss that is not already in `map`, and the HINT_ bits. */
    string_list_view
        notes; /* Warnings about this sample. The build reports equal ones once, with a count. */
    step_set steps;
    /* All other fields, such as the heading, tags and meta, as the bytes to be stored. */
    span cells[STANDARD_FIELDS];
} sample;

/* Why an input was skipped. A kind of corpus may have reasons of its own. */
#define SKIP_MISSING_MAP "missing_map"
#define SKIP_EMPTY_PATH "empty_path"
#define SKIP_BAD_INPUT "bad_input"

/* A map that is drawn on demand: `make` is called only if the map is not in the pack yet. A source
 * embeds this as the first member of a struct that holds what `make` needs. */
typedef struct map_maker {
    const char *name; /* unique among the corpus's maps */
    navpack_status (*make)(const struct map_maker *maker, buffer *memory, image *out,
                           navpack_error *error);
} map_maker;

typedef struct sink sink;

struct sink {
    /* The split and the label of the input being loaded. A source sets each as soon as it is known,
     * so that a later failure is listed under it. */
    const char *split;
    const char *label; /* names the input in skipped.jsonl */

    bool skips_bad; /* an error in one input does not stop the build (--skip-bad) */

    /* Called for each file whose presence or contents affect the samples. May be NULL. */
    void (*note_dependency)(sink *to, const char *path);

    /* These four store a map or a layer in the pack, and describe the result in `out`. */
    navpack_status (*store_pixels)(sink *to, const image *picture, stored_map *out,
                                   navpack_error *error);
    navpack_status (*store_map)(sink *to, const char *path, stored_map *out, navpack_error *error);
    navpack_status (*store_made)(sink *to, const map_maker *maker, stored_map *out,
                                 navpack_error *error);
    navpack_status (*store_layer)(sink *to, const navpack_layer *given, stored_map *out,
                                  navpack_error *error);
    /* Adds a sample to `split`. */
    navpack_status (*add)(sink *to, const sample *item, navpack_error *error);
    /* Lists the current input as skipped. `detail` may start with the path of a file in the
     * corpus. */
    navpack_status (*skip)(sink *to, const char *reason, const char *detail, navpack_error *error);
};

/* Returns true if a file exists. A source must check through this function, so that the build
 * learns that the samples depend on the file. */
static inline bool sink_file_exists(sink *to, const char *path)
{
    if (to->note_dependency)
        to->note_dependency(to, path);
    return file_kind_of(path) != FILE_ABSENT;
}

#endif
