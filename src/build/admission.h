/* Whether a sample fits those before it: the same fields, and an id of its own. */
#ifndef BUILD_ADMISSION_H
#define BUILD_ADMISSION_H

#include "base/table.h"
#include "build/spool.h"

/* Zero it to start. The first sample decides the fields. */
typedef struct admission {
    schema fields;
    table ids;
} admission;

/* A sample that is refused leaves no trace. */
MUST_USE navpack_status admission_check(admission *gate, const spool_entry *entry,
                                        navpack_error *error);

#endif
