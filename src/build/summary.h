/* What a build found and made. A zeroed summary is an empty one. */
#ifndef BUILD_SUMMARY_H
#define BUILD_SUMMARY_H

#include "base/buffer.h"
#include "base/limits.h"
#include "pack/manifest.h"
#include "source/sample.h"

/* Samples that are kept, but that a user should hear of. */
typedef enum oddity {
    ODD_TRUNCATED,
    ODD_EMPTY_INSTRUCTION,
    ODD_OFF_CANVAS,
    ODD_EMPTY_MASK,
    ODD_IN_PIECES,
    ODDITIES
} oddity;

extern const char *const oddity_names[ODDITIES];

typedef struct split_summary {
    char name[LIMIT_SPLIT_NAME + 1];
    uint64_t samples;
} split_summary;

enum { MAX_SKIP_REASONS = 16 };

typedef struct skip_count {
    char reason[32];
    uint64_t inputs; /* may be 0 */
} skip_count;

typedef struct summary {
    split_summary splits[LIMIT_SPLITS];
    size_t split_count;
    uint64_t samples;
    uint64_t batches;
    uint64_t words;
    skip_count skips[MAX_SKIP_REASONS];
    size_t skip_reasons;
    uint64_t odd[ODDITIES];

    digest id;
    int64_t batch_size;
    int64_t max_len;
    uint64_t maps;
    uint64_t bytes;
    double seconds;
    bool is_shard;      /* so only its samples have been counted */
    bool unchanged;     /* OUT already held the same pack, or shard */
    buffer warnings;    /* as text/words.h has them */
    buffer suggestions; /* the same, for what may well be as the user meant it */
} summary;

/* Describes a pack that is already there. */
void summary_of_pack(summary *result, const manifest *pack);

/* Reasons are listed in the order of their first call here. */
void summary_count_skips(summary *result, const char *reason, uint64_t inputs);

void summary_warn(summary *result, const char *format, ...) PRINTF_LIKE(2);

void summary_free(summary *result);

/* Appends the JSON object of counts that the manifest keeps. */
void summary_write_counts(const summary *result, buffer *out);

/* Appends all of it as JSON. */
void summary_write(const summary *result, buffer *out);

#endif
