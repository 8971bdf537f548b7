/* Checks that a sample can be in the same pack as the others: it must have the same fields, and an
 * id that is unique within its split. */
#ifndef BUILD_SCHEMA_CHECK_H
#define BUILD_SCHEMA_CHECK_H

#include "base/hash_map.h"
#include "build/spool.h"
#include "pack/schema.h"

/* Zero-initialize before use. The first sample decides the fields, unless schema_check_adopt is
 * called first. The owner must free `ids`. */
typedef struct schema_check {
    bool widens; /* allow a step field's type to differ between samples, if no value is lost */
    schema fields;
    const char
        *reference_name; /* which sample decided the fields, for messages; NULL until one has */
    bool widened[MAX_FIELDS]; /* the field's type differed between samples */
    /* The field has an integer that a float64 cannot hold exactly. */
    bool exceeds_float[MAX_FIELDS];
    hash_map ids; /* the set of (split, id) pairs seen so far */
} schema_check;

/* Returns a digest of a sample's fields, layers and array shapes. Samples that can be in one pack
 * have the same signature. */
digest schema_check_signature(const spool_entry *entry);

/* Makes this sample decide the fields. It should have the corpus's most common signature. */
void schema_check_adopt(schema_check *checker, const spool_entry *entry);

/* Checks a sample and records its id and types. A sample that is rejected does not affect later
 * checks. */
MUST_USE navpack_status schema_check_sample(schema_check *checker, const spool_entry *entry,
                                            navpack_error *error);

/* Decides the final types. Call it after all samples have been checked. */
MUST_USE navpack_status schema_check_finish(schema_check *checker, navpack_error *error);

#endif
