/* The names of files that are numbered, such as "train-00000-of-00002" or "train_part1". */
#ifndef SOURCE_RECORDS_PARTS_H
#define SOURCE_RECORDS_PARTS_H

#include "source/source.h"

typedef struct part_name {
    size_t name_length; /* of what comes before the number: "train" */
    int64_t number;
    int64_t total; /* if the name gives one; else 0 */
    bool certain;  /* no split of its own would be named so: it has a total, or leading zeros */
} part_name;

/* `stem` is a file's name without its endings. False if it is not numbered. */
MUST_USE bool part_name_parse(const char *stem, part_name *out);

/* A file that holds records. */
typedef struct found_file {
    source_file file;
    bool named_by_key; /* its split is the key of the array that it is */
    part_name part;
    const char *whole; /* the split that it would be a part of, by its name; or NULL */
} found_file;

/* Gives the numbered files that form one split the name of that split, and sets their `is_part`.
 * Warns when it joins files, when repeated ids prevent that, and when a part is missing. */
void parts_join(source *corpus, found_file *files, size_t count);

#endif
