/* Numbered files, such as "train-00000-of-00002" or "train_part1". This module parses their names,
 * and decides whether they are the parts of one split or splits of their own. */
#ifndef SOURCE_RECORDS_PARTS_H
#define SOURCE_RECORDS_PARTS_H

#include "source/source.h"

typedef struct part_name {
    size_t name_length; /* the length of the text before the number, such as "train" */
    int64_t number;
    int64_t total; /* the number of parts, if the name states it; otherwise 0 */
    bool certain;  /* the file is clearly a part: its name has a total, or leading zeros */
} part_name;

/* Parses `stem`, a file's name without its endings. Returns false if the name is not numbered. */
MUST_USE bool part_name_parse(const char *stem, part_name *out);

/* A file that holds records, or one array of records within a file. */
typedef struct found_file {
    source_file file;
    bool named_by_key; /* its split comes from the array's key, not from the file's name */
    part_name part;
    /* The split that the name gives without its number, or NULL if the name is not numbered.
     * parts_join clears this as it handles each file. */
    const char *base_split;
} found_file;

/* Gives the numbered files that form one split the name of that split, and sets their `is_part`.
 * Warns when it joins files, when repeated ids prevent that, and when a part is missing. */
void parts_join(source *corpus, found_file *files, size_t count);

#endif
