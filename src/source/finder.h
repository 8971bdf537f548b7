/* What every kind of corpus needs to find its files: listing folders, recognising the endings of
 * JSON files, choosing between a file and its gzipped copy, and making a split's name from a file's
 * name. Which of the files belong to a corpus is for each kind to decide. */
#ifndef SOURCE_FINDER_H
#define SOURCE_FINDER_H

#include "os/folder.h"
#include "source/source.h"

/* Sets the corpus's root to `path` if that is a folder, and otherwise to the folder that holds it.
 * `path` must outlive the corpus. */
MUST_USE navpack_status finder_set_root(source *corpus, const char *path, navpack_error *error);

/* Like folder_list, but leaves out hidden entries, and a pack's manifest and data folder. A pack
 * may be written inside its corpus, and must not change the result of the next build. */
MUST_USE navpack_status finder_list(const char *folder, file_visitor visit, void *context,
                                    navpack_error *error);

/* Returns true if `path` is a pack's folder or its manifest. */
bool finder_is_pack(const char *path);

/* Returns a JSON file's name or path without its ending: .json, .jsonl or .ndjson, with or without
 * .gz, in any letter case. For any other file, the span is empty. */
span finder_json_stem(const char *name);

/* If `stem` ends in `suffix`, removes the suffix and returns true. */
bool finder_strip_suffix(span *stem, const char *suffix);

/* Sets `*out` to the split that a file, folder or key of this name stands for, or to NULL if the
 * name is not valid for a split. The split's name lives as long as the corpus. */
MUST_USE navpack_status finder_split_name(source *corpus, span name, const char **out,
                                          navpack_error *error);

/* Writes the path of the folder that holds a file, or "." if `path` has no slash. */
MUST_USE navpack_status finder_parent_folder(const char *path, file_path *out,
                                             navpack_error *error);

/* Looks for FOLDER/NAME and then for FOLDER/NAME.gz, and writes the path of the first that exists.
 * If neither does, writes FOLDER/NAME, for use in a message, and returns false. */
bool finder_find_plain_or_gzipped(const char *folder, const char *name, file_path *out);

/* Returns true if two files hold the same text once they are decompressed and decoded. Returns
 * false if either cannot be read. */
bool finder_same_text(const char *path, const char *other);

/* Warns that `copy` is not read, although its contents differ from those of `path`. */
void finder_warn_of_copy(source *corpus, const char *path, const char *copy);

/* Call this for a file that is read. Warns if PATH.gz exists too, with different contents. */
void finder_check_gzipped_copy(source *corpus, const char *path);

#endif
