/* The kinds of corpus that navpack reads. */
#ifndef SOURCE_REGISTRY_H
#define SOURCE_REGISTRY_H

#include "source/kind.h"

/* Each is defined in its own folder of source/. */
extern const source_kind drif_kind, r2r_kind, vlnce_kind, streets_kind, records_kind;

/* All kinds, in the order in which they are tried on a path, ending in NULL. */
extern const source_kind *const source_kinds[];

/* Returns the index in `source_kinds` of the kind that reads `path`. */
size_t registry_recognize(const char *path);

/* Several kinds may share one table of options. Returns the index of the first kind that has the
 * same table as the kind at `index`. */
size_t registry_options_index(size_t index);

/* Returns NULL if no kind has this name. */
const source_kind *registry_find(const char *name);

/* Writes the error for a path that is not a corpus, which lists every kind: "PATH: expected THIS,
 * or THAT". The caller may append what it found. */
void registry_expect(const char *path, navpack_error *error);

/* Appends to the error of a rejected entry the advice of every kind whose entries it resembles. */
void registry_advise(const value *entry, navpack_error *error);

#endif
