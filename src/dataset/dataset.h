/* A dataset gives samples by number, and has the storage of their maps. It is all that a reader
 * knows of where its data comes from. There are three kinds: one split of a pack, a mix of those,
 * and a single sample in memory. */
#ifndef DATASET_DATASET_H
#define DATASET_DATASET_H

#include <assert.h>

#include "base/checksum.h"
#include "pack/schema.h"
#include "pack/settings.h"
#include "pack/storage.h"
#include "route/graph.h"

/* Each kind of dataset has this as the first member of its own struct. */
typedef struct dataset {
    const struct dataset_type *type;
    uint64_t length;
    const schema *schema;
    const pack_settings *settings;
    const storage *storage; /* of its maps and layers; NULL for a mix, whose parts have their own */
    const char *name;       /* for messages, such as a pack's folder */
    const char *split;
    digest id;    /* together with `split`, identifies these samples */
    digest words; /* equal for datasets whose token ids mean the same */

    /* Only a mix has parts. Its samples are those of each part in turn. */
    struct dataset *const *parts;
    size_t part_count;
    /* The parts' weights as fractions of the largest, or NULL. Equal ratios give equal `weights`.
     * `unrounded_weights` still have the caller's rounding errors, as in old reader states. */
    const double *weights, *unrounded_weights;
    bool masks_vary; /* some parts' masks were drawn in another style than `settings` gives */

    /* The size of its cache of sample data, not counting maps. Change it only while the dataset has
     * no cursor. */
    uint64_t cache_bytes;
} dataset;

/* One thread's position and buffers for reading. Each kind of dataset has this as the first member
 * of its own cursor. */
typedef struct dataset_cursor {
    const dataset *samples;
} dataset_cursor;

/* `count` episode steps, starting at `first`, of a sample that has `length` steps in all. */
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

/* The methods of a kind of dataset. The inline functions below document each of them. */
typedef struct dataset_type {
    void (*close)(dataset *samples);
    navpack_status (*open_split)(const dataset *samples, const char *split, dataset **out,
                                 navpack_error *error);
    navpack_status (*read_vocabulary)(const dataset *samples, vocabulary *words,
                                      navpack_error *error);
    navpack_status (*load_graph)(dataset *samples, const nav_graph **out, navpack_error *error);

    dataset_cursor *(*new_cursor)(dataset *samples);
    void (*release_cursor)(dataset_cursor *at);
    void (*free_cursor)(dataset_cursor *at);

    navpack_status (*read_sample)(dataset_cursor *at, uint64_t number, const bool *wanted,
                                  arena *memory, span *cells, navpack_error *error);
    navpack_status (*read_steps)(dataset_cursor *at, uint64_t number, size_t id, step_range steps,
                                 void *out, navpack_error *error);
} dataset_type;

/* Its cursors must have been freed. Accepts NULL. */
static inline void dataset_close(dataset *samples)
{
    if (samples)
        samples->type->close(samples);
}

/* Opens another split of the same pack or mix. The new dataset must be closed before this one. */
MUST_USE static inline navpack_status dataset_open_split(const dataset *samples, const char *split,
                                                         dataset **out, navpack_error *error)
{
    return samples->type->open_split(samples, split, out, error);
}

/* Reads the vocabulary into `words`, which must be empty. */
MUST_USE static inline navpack_status
dataset_read_vocabulary(const dataset *samples, vocabulary *words, navpack_error *error)
{
    return samples->type->read_vocabulary(samples, words, error);
}

/* Gives the graph that the samples' nodes count in, which the dataset reads at the first call and
 * then owns. Call this before other threads use the dataset, and only if it has FIELD_NODES. */
MUST_USE static inline navpack_status dataset_load_graph(dataset *samples, const nav_graph **out,
                                                         navpack_error *error)
{
    return samples->type->load_graph(samples, out, error);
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

/* Returns NULL if memory runs out. Create all cursors on one thread; after that, each can read on a
 * thread of its own. A forked child must not use or free the cursors that it inherits, and makes
 * new ones. */
static inline dataset_cursor *dataset_new_cursor(dataset *samples)
{
    return samples->type->new_cursor(samples);
}

/* Releases what an idle cursor should not hold, such as an open file. The cursor stays usable. */
static inline void dataset_release_cursor(dataset_cursor *at)
{
    at->samples->type->release_cursor(at);
}

/* Accepts NULL. */
static inline void dataset_free_cursor(dataset_cursor *at)
{
    if (at)
        at->samples->type->free_cursor(at);
}

/* Reads a sample's cells. `wanted` and `cells` have an entry for each field of the schema, and no
 * step field may be wanted.
 *
 * Each wanted cell is checked for its field's role, and copied into `memory` with a NUL after it.
 * If the sample lacks the field, the cell is the field's default. The cells that are not wanted
 * become empty. */
MUST_USE static inline navpack_status dataset_read_sample(dataset_cursor *at, uint64_t number,
                                                          const bool *wanted, arena *memory,
                                                          span *cells, navpack_error *error)
{
    assert(number < at->samples->length);
    return at->samples->type->read_sample(at, number, wanted, memory, cells, error);
}

/* Reads some episode steps of the step field `id`. */
MUST_USE static inline navpack_status dataset_read_steps(dataset_cursor *at, uint64_t number,
                                                         size_t id, step_range steps, void *out,
                                                         navpack_error *error)
{
    assert(number < at->samples->length && at->samples->schema->fields[id].per_step);
    assert(steps.first + steps.count <= steps.length);
    return at->samples->type->read_steps(at, number, id, steps, out, error);
}

#endif
