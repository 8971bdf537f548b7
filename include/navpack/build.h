/** @file
 * Builds a pack from a corpus. Part of libnavpack. */
#ifndef NAVPACK_BUILD_H
#define NAVPACK_BUILD_H

#include <navpack/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A builder holds a set of options, and the summary of its last build. Only one thread may use it
 * at a time. */
typedef struct navpack_builder navpack_builder;

/** Later releases add members at the end. */
typedef struct navpack_progress {
    const char *phase; /**< "collect", then "finish" */
    double fraction;   /**< of this phase, from 0 to 1 */
    uint64_t samples;  /**< collected so far */
} navpack_progress;

/** This is called about ten times a second, on the thread that runs the build. Return false to
 * cancel the build. If the pack is already published by then, cancelling only stops the deletion of
 * old files, and the build succeeds. */
typedef bool (*navpack_progress_callback)(const navpack_progress *progress, void *context);

/** Returns a builder with the default options, or NULL if memory runs out. */
NAVPACK_API navpack_builder *navpack_builder_new(void);

/** Accepts NULL. */
NAVPACK_API void navpack_builder_free(navpack_builder *builder);

/** Sets an option of `navpack build`, named without its leading dashes: ("batch-size", "64"),
 * ("compat", "true"). Underscores may stand for dashes. Both strings are copied. */
NAVPACK_API navpack_status navpack_builder_set(navpack_builder *builder, const char *name,
                                               const char *value, navpack_error *error);

/** Sets the function that reports progress. `context` is passed to it. */
NAVPACK_API void navpack_builder_on_progress(navpack_builder *builder,
                                             navpack_progress_callback callback, void *context);

/** Packs the corpus at `source` into the folder `out`. Either may be NULL if the option "data-dir"
 * or "out-path" gives it. A build that fails or is cancelled leaves an earlier pack whole. */
NAVPACK_API navpack_status navpack_builder_run(navpack_builder *builder, const char *source,
                                               const char *out, navpack_error *error);

/** Makes the pack in `out` from the shards that builds with the option "shard" have left there. The
 * merge uses the shards' options. Of this builder's options, it uses only "threads" and
 * "overwrite". */
NAVPACK_API navpack_status navpack_builder_merge(navpack_builder *builder, const char *out,
                                                 navpack_error *error);

/** Returns the counts and warnings of the last run as JSON text, or NULL if that run failed. The
 * builder owns the text, which is valid until its next run. */
NAVPACK_API const char *navpack_builder_summary(const navpack_builder *builder);

#ifdef __cplusplus
}
#endif

#endif
