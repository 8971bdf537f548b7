/* Samples and their maps by number: all that a reader knows of where its data comes from. */
#ifndef DATASET_DATASET_H
#define DATASET_DATASET_H

#include <assert.h>

#include "base/checksum.h"
#include "pack/schema.h"
#include "pack/settings.h"
#include "raster/pixels.h"
#include "raster/tiles.h"

/* A kind of dataset has this as the first member of its own struct. */
typedef struct dataset {
    const struct dataset_type *type;
    uint64_t length;
    const schema *schema;
    const pack_settings *settings;
    const char *name; /* for messages, such as a pack's folder */
    const char *split;
    digest id;           /* together with `split`, identifies these samples */
    digest words, nodes; /* equal for datasets whose token ids, or node indices, mean the same */

    /* Only a mix has parts. Its samples are those of each part in turn. */
    struct dataset *const *parts;
    size_t part_count;
    /* The parts' weights as fractions of the largest, or NULL. Equal ratios give equal `weights`.
     * `unrounded_weights` still have the caller's rounding errors, as in old reader states. */
    const double *weights, *unrounded_weights;
    bool masks_vary; /* some parts' masks were drawn in another style than `settings` gives */

    /* The most to keep of its samples. Change it only while it has no cursor. */
    uint64_t cache_bytes;
} dataset;

/* What one thread needs in order to read. A kind of dataset extends it in the same way. */
typedef struct dataset_cursor {
    const dataset *samples;
} dataset_cursor;

/* Some of the steps of a sample that has `length` of them. */
typedef struct step_range {
    uint64_t length;
    uint64_t first;
    uint64_t count;
} step_range;

/* Where a sample of a mix comes from. A dataset that is not a mix is its own part 0. */
typedef struct sample_origin {
    size_t part;
    uint64_t index; /* within the part's split */
} sample_origin;

/* The functions below state the contract of each. */
typedef struct dataset_type {
    void (*close)(dataset *samples);
    navpack_status (*open_split)(const dataset *samples, const char *split, dataset **out,
                                 navpack_error *error);
    navpack_status (*read_vocabulary)(const dataset *samples, vocabulary *words,
                                      navpack_error *error);

    dataset_cursor *(*new_cursor)(dataset *samples);
    void (*rest_cursor)(dataset_cursor *at);
    void (*free_cursor)(dataset_cursor *at);

    navpack_status (*read_sample)(dataset_cursor *at, uint64_t number, const bool *wanted,
                                  arena *memory, span *cells, navpack_error *error);
    navpack_status (*read_steps)(dataset_cursor *at, uint64_t number, size_t id, step_range steps,
                                 void *out, navpack_error *error);
    navpack_status (*read_map)(dataset_cursor *at, uint64_t number, pixel_target to,
                               navpack_error *error);
    navpack_status (*read_tiles)(dataset_cursor *at, const tiled *raster, tile_run run,
                                 uint8_t *out, navpack_error *error);
} dataset_type;

/* Its cursors must have been freed. Accepts NULL. */
static inline void dataset_close(dataset *samples)
{
    if (samples)
        samples->type->close(samples);
}

/* Opens another split of the same data, which must be closed before this one is. */
MUST_USE static inline navpack_status dataset_open_split(const dataset *samples, const char *split,
                                                         dataset **out, navpack_error *error)
{
    return samples->type->open_split(samples, split, out, error);
}

/* `words` starts out empty. */
MUST_USE static inline navpack_status
dataset_read_vocabulary(const dataset *samples, vocabulary *words, navpack_error *error)
{
    return samples->type->read_vocabulary(samples, words, error);
}

static inline sample_origin dataset_origin(const dataset *samples, uint64_t number)
{
    assert(number < samples->length);
    sample_origin origin = {0, number};
    while (origin.part < samples->part_count && origin.index >= samples->parts[origin.part]->length)
        origin.index -= samples->parts[origin.part++]->length;
    return origin;
}

static inline const dataset *dataset_part(const dataset *samples, size_t part)
{
    return samples->parts ? samples->parts[part] : samples;
}

/* NULL if memory runs out. Cursors are made on one thread, and may then read side by side. A forked
 * child abandons those that it inherits, without freeing them, and makes its own. */
static inline dataset_cursor *dataset_new_cursor(dataset *samples)
{
    return samples->type->new_cursor(samples);
}

/* Lets go of what an idle cursor should not hold, such as an open file. It stays usable. */
static inline void dataset_rest_cursor(dataset_cursor *at)
{
    at->samples->type->rest_cursor(at);
}

/* Accepts NULL. */
static inline void dataset_free_cursor(dataset_cursor *at)
{
    if (at)
        at->samples->type->free_cursor(at);
}

/* `wanted` and `cells` have an entry for each field of the schema, and no step field is wanted.
 * A wanted cell is a copy in `memory`, with a NUL after it, that is sound for its field's role. It
 * is the field's default if the sample has none. The other cells become empty. */
MUST_USE static inline navpack_status dataset_read_sample(dataset_cursor *at, uint64_t number,
                                                          const bool *wanted, arena *memory,
                                                          span *cells, navpack_error *error)
{
    assert(number < at->samples->length);
    return at->samples->type->read_sample(at, number, wanted, memory, cells, error);
}

/* Reads rows of the step field `id`. */
MUST_USE static inline navpack_status dataset_read_steps(dataset_cursor *at, uint64_t number,
                                                         size_t id, step_range steps, void *out,
                                                         navpack_error *error)
{
    assert(number < at->samples->length && at->samples->schema->fields[id].per_step);
    assert(steps.first + steps.count <= steps.length);
    return at->samples->type->read_steps(at, number, id, steps, out, error);
}

/* Fills an image of settings_map_shape with the sample's map. The schema must have maps. */
MUST_USE static inline navpack_status dataset_read_map(dataset_cursor *at, uint64_t number,
                                                       pixel_target to, navpack_error *error)
{
    assert(number < at->samples->length && schema_has(at->samples->schema, FIELD_MAP));
    return at->samples->type->read_map(at, number, to, error);
}

/* Reads tiles of a map or a layer that the sample last read by this cursor names. */
MUST_USE static inline navpack_status dataset_read_tiles(dataset_cursor *at, const tiled *raster,
                                                         tile_run run, uint8_t *out,
                                                         navpack_error *error)
{
    assert(run.level < raster->levels);
    return at->samples->type->read_tiles(at, raster, run, out, error);
}

#endif
