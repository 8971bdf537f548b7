/* Statistics that a build gathers about its samples, from which warnings.c decides what to warn
 * about. Apart from the summary's counts of oddities, they do not affect the pack. */
#ifndef BUILD_OBSERVATIONS_H
#define BUILD_OBSERVATIONS_H

#include "build/run.h"
#include "build/spool.h"

typedef struct split_observations {
    uint64_t inputs;      /* inputs that produced a sample or were skipped */
    uint64_t kept_inputs; /* inputs that produced a sample */
    uint64_t tokens, unknown_tokens;
    const char *first_skip; /* the reason and detail of the first skipped input, or NULL */
} split_observations;

/* A warning that a source attached to samples, and how many samples have it. */
typedef struct counted_note {
    const char *text;
    const char *first_location;
    uint64_t samples;
} counted_note;

enum { MAX_NOTES = 16 };

typedef struct range {
    double low, high;
} range;

/* Initialize with observations_init. */
typedef struct observations {
    buffer splits;        /* of split_observations */
    hash_map split_slots; /* maps a split's name to its index + 1 in `splits` */
    /* Index + 1 of the last input counted, and of the last one kept. One input can produce several
     * entries, but is counted once. */
    uint64_t last_input, last_kept_input;

    uint64_t paths;
    range pixels[2]; /* the range of the paths' rows and columns on the canvas */
    range units[2];  /* the range of the same points in the corpus's own units */

    uint64_t with_bounds, with_axes_swapped; /* samples with HINT_HAS_BOUNDS or HINT_AXES_SWAPPED */

    uint64_t headings;
    range degrees;           /* the range of the headings */
    bool fractional_degrees; /* some heading is not a whole number */

    uint64_t instructions;
    uint64_t unspaced;   /* instructions in a script that puts no spaces between words */
    uint64_t max_tokens; /* the longest instruction's length, before truncation */
    int32_t max_token_id;
    uint64_t with_inner_padding; /* instructions that have the padding id among their own ids */
    uint64_t with_unused_ids;    /* samples with HINT_TOKEN_IDS */

    uint64_t lossy_maps[LOSSES];         /* the number of samples with each kind of map_loss */
    const char *first_lossy_map[LOSSES]; /* the first such map's name, or its sample's location */
    counted_note notes[MAX_NOTES];
    size_t note_count;
    arena memory;
} observations;

void observations_init(observations *seen);
void observations_free(observations *seen);

/* Returns a split's observations, adding them if the name is new, or NULL if memory runs out.
 * Adding a split invalidates the pointers returned earlier. */
split_observations *observations_of_split(observations *seen, const char *name);

/* Pass each spool entry, in order, to one of these two functions. observe_sample also counts
 * oddities in the run's summary. */
MUST_USE navpack_status observe_sample(observations *seen, build_run *run, const spool_entry *entry,
                                       navpack_error *error);
MUST_USE navpack_status observe_skip(observations *seen, const spool_entry *entry,
                                     const char *reason, const char *detail, navpack_error *error);

/* Counts a sample's tokens. `ids` holds its int32 token ids, before truncation. */
MUST_USE navpack_status observe_tokens(observations *seen, const tokenizer *rules,
                                       const char *split, span ids, navpack_error *error);

#endif
