/* Whether a sample fits those before it: the same fields, and an id of its own. */
#ifndef BUILD_SCHEMA_CHECK_H
#define BUILD_SCHEMA_CHECK_H

#include "base/hash_map.h"
#include "build/spool.h"
#include "pack/schema.h"

/* Zero it to start. The first sample decides the fields. */
typedef struct schema_check {
    schema fields;
    hash_map ids;
} schema_check;

/* A sample that is refused leaves no trace. */
MUST_USE navpack_status schema_check_sample(schema_check *checker, const spool_entry *entry,
                                            navpack_error *error);

#endif
