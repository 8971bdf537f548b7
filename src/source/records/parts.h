/* The names of files that are numbered, such as "train-00000-of-00002" or "train_part1". */
#ifndef SOURCE_RECORDS_PARTS_H
#define SOURCE_RECORDS_PARTS_H

#include "base/common.h"

typedef struct part_name {
    size_t name_length; /* of what comes before the number: "train" */
    int64_t number;
    int64_t total; /* if the name gives one; else 0 */
    bool certain;  /* no split of its own would be named so: it has a total, or leading zeros */
} part_name;

/* `stem` is a file's name without its endings. False if it is not numbered. */
MUST_USE bool part_name_parse(const char *stem, part_name *out);

#endif
