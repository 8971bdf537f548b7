/* The counts, warnings and timing of a build, and their JSON forms. A zeroed summary is empty. */
#ifndef BUILD_SUMMARY_H
#define BUILD_SUMMARY_H

#include "base/buffer.h"
#include "base/limits.h"
#include "pack/manifest.h"
#include "source/sample.h"
#include "text/string_list.h"

/* Ways in which a sample can be suspect. Such samples are kept, but are counted for the user. */
typedef enum oddity {
    ODD_TRUNCATED,
    ODD_EMPTY_INSTRUCTION,
    ODD_OFF_CANVAS,
    ODD_EMPTY_MASK,
    ODD_IN_PIECES,
    ODDITIES
} oddity;

/* The JSON key of each count. */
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
    size_t skip_reasons;    /* the number of items in `skips` */
    uint64_t odd[ODDITIES]; /* the number of samples with each oddity */

    digest id;
    int64_t batch_size;
    int64_t max_len;
    uint64_t maps;
    uint64_t bytes;
    double seconds;
    bool is_shard;  /* if so, `samples` is the only count that is set */
    bool unchanged; /* the output folder already held the same pack or shard */
    string_list warnings;
    string_list suggestions; /* hints about things that may well be intended */
} summary;

/* Fills in an empty summary from the manifest of an existing pack, and marks it as unchanged. */
void summary_of_pack(summary *result, const manifest *pack);

/* Adds to the count of inputs skipped for `reason`. Reasons are listed in the order in which they
 * were first passed here, even with a count of 0. */
void summary_count_skips(summary *result, const char *reason, uint64_t inputs);

void summary_warn(summary *result, const char *format, ...) PRINTF_LIKE(2);

void summary_free(summary *result);

/* Appends the JSON object of counts that goes into the manifest. */
void summary_write_counts(const summary *result, buffer *out);

/* Appends the whole summary as JSON, as navpack_builder_summary returns it. */
void summary_write(const summary *result, buffer *out);

#endif
