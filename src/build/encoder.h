/* The sink of one thread: it tokenizes and draws each sample, and turns it into a spool entry. */
#ifndef BUILD_ENCODER_H
#define BUILD_ENCODER_H

#include "build/map_store.h"
#include "build/schema_check.h"
#include "text/tokenizer.h"

/* The caller sets `out`, `input` and `place` for each input. */
typedef struct encoder {
    sink base;
    const tokenizer *rules;
    mask_style style;
    map_store *maps;

    buffer *out;
    buffer *fingerprints; /* if not NULL, gets every file that a source looks for */
    uint64_t input;
    const char *location;
    const source *corpus; /* whose location is kept out of skips; may be NULL */
    schema_check
        *checker;     /* if not NULL, samples are checked at once, not only by the corpus scan */
    uint64_t samples; /* added so far */

    map_workspace map_memory;
    tokenized text;
    buffer canvas;
    buffer runs;
    buffer steps;
} encoder;

encoder encoder_new(const tokenizer *rules, map_store *maps);
void encoder_free(encoder *own);

#endif
