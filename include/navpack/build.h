/* Builds a pack from a corpus. Part of libnavpack. */
#ifndef NAVPACK_BUILD_H
#define NAVPACK_BUILD_H

#include <navpack/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A set of options, and the outcome of the last build made with them. For one thread at a time. */
typedef struct navpack_builder navpack_builder;

/* Later releases add members at the end. */
typedef struct navpack_progress {
    const char *phase; /* "collect", then "finish" */
    double fraction;   /* of this phase, from 0 to 1 */
    uint64_t samples;  /* collected so far */
} navpack_progress;

/* Called about ten times a second, on the thread that runs the build. Return false to cancel. Once
 * the pack is published, that only cuts short the deleting of old files, and the run succeeds. */
typedef bool (*navpack_progress_callback)(const navpack_progress *progress, void *context);

/* A builder with the default options, or NULL if memory runs out. */
NAVPACK_API navpack_builder *navpack_builder_new(void);

/* Accepts NULL. */
NAVPACK_API void navpack_builder_free(navpack_builder *builder);

/* Sets an option of `navpack build`, named without its leading dashes: ("batch-size", "64"),
 * ("compat", "true"). Underscores may stand for dashes. Both strings are copied. */
NAVPACK_API navpack_status navpack_builder_set(navpack_builder *builder, const char *name,
                                               const char *value, navpack_error *error);

NAVPACK_API void navpack_builder_on_progress(navpack_builder *builder,
                                             navpack_progress_callback callback, void *context);

/* Packs the corpus at `source` into the folder `out`. Either may be NULL if the option "data-dir"
 * or "out-path" gives it. A build that fails or is cancelled leaves an earlier pack whole. */
NAVPACK_API navpack_status navpack_builder_run(navpack_builder *builder, const char *source,
                                               const char *out, navpack_error *error);

/* Finishes the pack in `out` from the shards that runs with the option "shard" left there. It takes
 * their options; of the builder's own, only "threads" and "overwrite" count. */
NAVPACK_API navpack_status navpack_builder_merge(navpack_builder *builder, const char *out,
                                                 navpack_error *error);

/* The counts and warnings of the last run as JSON text, or NULL unless that run succeeded. The
 * builder owns the text until its next run. */
NAVPACK_API const char *navpack_builder_summary(const navpack_builder *builder);

#ifdef __cplusplus
}
#endif

#endif
