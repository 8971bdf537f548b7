/* The sink that a source hands its samples to during a build. It tokenizes each sample's
 * instruction, draws its mask, and serializes the sample as a spool entry. Each thread has its own
 * encoder. */
#ifndef BUILD_ENCODER_H
#define BUILD_ENCODER_H

#include "build/map_store.h"
#include "build/schema_check.h"
#include "text/tokenizer.h"

/* The caller sets `out`, `input` and `location` before each input. */
typedef struct encoder {
    sink base;
    const tokenizer *rules;
    mask_style style;
    map_store *maps;

    buffer *out;           /* spool entries are appended here */
    buffer *fingerprints;  /* if not NULL, records every file that the source looks for */
    uint64_t input;        /* the input's index in the whole corpus */
    const char *location;  /* where the input is, for messages */
    const source *corpus;  /* if not NULL, its folder is removed from the paths in skipped.jsonl */
    schema_check *checker; /* if not NULL, checks each sample as it is added */
    uint64_t samples;      /* the number added so far */

    /* Scratch space, reused for each sample. */
    map_workspace map_memory;
    tokenized text;
    buffer canvas;
    buffer runs;
    buffer steps;
} encoder;

encoder encoder_new(const tokenizer *rules, map_store *maps);
void encoder_free(encoder *enc);

#endif
