/* The definition of navpack_builder, and the steps that a build, a merge and a writer have in
 * common. Each calls builder_begin, builder_lock and builder_prepare, does its work, and calls
 * builder_end. The command and the Python package also read the struct. */
#ifndef BUILD_BUILDER_H
#define BUILD_BUILDER_H

#include "build/run.h"

struct navpack_builder {
    build_options options;
    navpack_progress_callback callback;
    void *context; /* passed to `callback` */
    summary result;
    buffer result_text; /* `result` as JSON; empty unless the last run succeeded */
};

/* Starts a run with the builder's options. If `source` and `out` are not NULL, they override
 * --data-dir and --out-path. Call builder_end even if this fails. */
MUST_USE navpack_status builder_begin(navpack_builder *builder, build_run *run, const char *source,
                                      const char *out, navpack_error *error);

/* Opens and locks the output folder. Shards take a shared lock; a run that will publish needs an
 * exclusive one. */
MUST_USE navpack_status builder_lock(build_run *run, bool exclusive, navpack_error *error);

/* Checks the options, loads the starting vocabulary and starts the threads. Mistakes in the options
 * are reported here, before any input is processed. */
MUST_USE navpack_status builder_prepare(build_run *run, const source_kind *kind,
                                        navpack_error *error);

/* Frees the run and releases its lock. If `outcome` is an error, returns it. Otherwise writes the
 * builder's `result_text`, which fails only if memory runs out. */
MUST_USE navpack_status builder_end(navpack_builder *builder, build_run *run,
                                    navpack_status outcome, navpack_error *error);

#endif
