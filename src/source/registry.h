/* The kinds of corpus that navpack reads. */
#ifndef SOURCE_REGISTRY_H
#define SOURCE_REGISTRY_H

#include "source/kind.h"

/* Each is defined in its own folder of source/. */
extern const source_kind drif_kind, r2r_kind, vlnce_kind, streets_kind, records_kind;

/* In the order in which they are tried, ending in NULL. */
extern const source_kind *const source_kinds[];

/* The place in that list of the kind that reads `path`. */
size_t registry_recognize(const char *path);

/* Kinds may share a table of options. This is the place of the first that has this kind's. */
size_t registry_options_index(size_t place);

/* NULL if no kind has that name. */
const source_kind *registry_find(const char *name);

/* Starts the error for a path that is no corpus: "PATH: expected THIS, or THAT". */
void registry_expect(const char *path, navpack_error *error);

/* Adds to the error of a refused entry what any kind has to say about it. */
void registry_advise(const value *entry, navpack_error *error);

#endif
