/* The insides of navpack_builder, for the command and the Python package. */
#ifndef BUILD_BUILDER_H
#define BUILD_BUILDER_H

#include "build/run.h"

struct navpack_builder {
    build_options options;
    navpack_progress_callback callback;
    void *context;
    summary result;
    buffer result_text; /* empty unless the last run succeeded */
};

/* Starts a run with the builder's options. `source` and `out` override them unless NULL. */
void builder_begin(navpack_builder *builder, build_run *run, const char *source, const char *out);

/* Shards share OUT's lock; whatever publishes holds it alone. */
MUST_USE navpack_status builder_lock(build_run *run, bool exclusive, navpack_error *error);

/* Checks all that can be checked before any work, and starts the threads. */
MUST_USE navpack_status builder_prepare(build_run *run, const source_kind *kind,
                                        navpack_error *error);

/* Releases the run, and returns its outcome. */
MUST_USE navpack_status builder_end(navpack_builder *builder, build_run *run,
                                    navpack_status outcome, navpack_error *error);

#endif
