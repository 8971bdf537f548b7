/* Finds the files of a corpus of records, and the split that each stands for. */
#ifndef SOURCE_RECORDS_FILES_H
#define SOURCE_RECORDS_FILES_H

#include "source/source.h"

/* Adds them to the corpus, and sets its root. `path` is a file or a folder. */
MUST_USE navpack_status records_find_files(source *corpus, const char *path, navpack_error *error);

#endif
