/* What a build notices about its samples on the way, for warnings.c to judge. None of it changes
 * a pack. */
#ifndef BUILD_OBSERVATIONS_H
#define BUILD_OBSERVATIONS_H

#include "build/run.h"
#include "build/spool.h"

typedef struct split_observations {
    uint64_t inputs;      /* that gave a sample or were skipped */
    uint64_t kept_inputs; /* that gave a sample */
    uint64_t tokens, unknown_tokens;
    const char *first_skip; /* its reason and detail, or NULL */
} split_observations;

/* A warning that samples came with. */
typedef struct counted_note {
    const char *text;
    const char *first_location;
    uint64_t samples;
} counted_note;

enum { MAX_NOTES = 16 };

typedef struct range {
    double low, high;
} range;

/* Start with observations_init. */
typedef struct observations {
    buffer splits; /* of split_observations, each found by its name */
    hash_map split_places;
    uint64_t last_input, last_kept_input; /* plus 1 */

    uint64_t paths;
    range pixels[2]; /* of their rows and columns */
    range units[2];  /* of their points as the corpus gave them */

    uint64_t with_bounds, with_axes_swapped;

    uint64_t headings;
    range degrees;
    bool fractional_degrees;

    uint64_t instructions;
    uint64_t unspaced; /* those in a script that puts no spaces between its words */
    uint64_t most_tokens;

    uint64_t lossy_maps[LOSSES]; /* samples that have one */
    const char *first_lossy_map[LOSSES];
    counted_note notes[MAX_NOTES];
    size_t note_count;
    arena memory;
} observations;

void observations_init(observations *seen);
void observations_free(observations *seen);

/* NULL if memory runs out. The result moves when another split is first asked for. */
split_observations *observations_of_split(observations *seen, const char *name);

/* Each entry goes to one of these, in order. The first also counts the summary's oddities. */
MUST_USE navpack_status observe_sample(observations *seen, build_run *run, const spool_entry *entry,
                                       navpack_error *error);
MUST_USE navpack_status observe_skip(observations *seen, const spool_entry *entry,
                                     const char *reason, const char *detail, navpack_error *error);

/* A sample's int32 ids before truncation. */
MUST_USE navpack_status observe_tokens(observations *seen, const tokenizer *rules,
                                       const char *split, span ids, navpack_error *error);

#endif
