/* Whether a sample fits the others: the same fields, and an id of its own. */
#ifndef BUILD_SCHEMA_CHECK_H
#define BUILD_SCHEMA_CHECK_H

#include "base/hash_map.h"
#include "build/spool.h"
#include "pack/schema.h"

/* Zero it to start. The first sample decides the fields, unless another is adopted before it. */
typedef struct schema_check {
    bool widens; /* a step field may change its type, so long as no value is lost */
    schema fields;
    const char *model; /* what decided the fields, for messages */
    bool widened[MAX_FIELDS];
    bool exceeds_float[MAX_FIELDS];
    hash_map ids;
} schema_check;

/* Samples that can be in one pack have the same signature. */
digest schema_check_signature(const spool_entry *entry);

/* Takes the fields of a sample that has the commonest signature. */
void schema_check_adopt(schema_check *checker, const spool_entry *entry);

/* A sample that is refused leaves no trace. */
MUST_USE navpack_status schema_check_sample(schema_check *checker, const spool_entry *entry,
                                            navpack_error *error);

/* Settles the types, once all samples have been checked. */
MUST_USE navpack_status schema_check_finish(schema_check *checker, navpack_error *error);

#endif
