/* For --like and --base: takes over the options of another pack. */
#ifndef BUILD_INHERIT_H
#define BUILD_INHERIT_H

#include "build/run.h"

/* Loads the pack as the run's `like`, and gives its values to the options that were not set. Does
 * nothing without --like and --base. Call it before the options' defaults are completed. */
MUST_USE navpack_status inherit_options(build_run *run, navpack_error *error);

/* Returns the kind of corpus that a pack was built from, or NULL if a writer made it. */
const source_kind *inherit_kind_of_pack(const manifest *pack);

/* Returns the kind of corpus that the new pack is recorded as. Records that are added to a
 * published corpus, or that carry its routes, make a pack of that corpus. */
const source_kind *inherit_kind(const build_run *run, bool has_official_routes);

#endif
