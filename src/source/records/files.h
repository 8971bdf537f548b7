/* Finds the files of a corpus of records, and decides which split each file belongs to. */
#ifndef SOURCE_RECORDS_FILES_H
#define SOURCE_RECORDS_FILES_H

#include "source/source.h"

/* Adds the files to the corpus, and sets its root. `path` is a file or a folder. Subfolders are
 * searched only if the folder itself has no file of records. */
MUST_USE navpack_status records_find_files(source *corpus, const char *path, navpack_error *error);

#endif
