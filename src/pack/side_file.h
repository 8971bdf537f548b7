/* Writes and reads a pack's side files: the vocabulary, the word counts, the list of skipped
 * inputs, and the graph. Each is read whole and has one checksum. */
#ifndef PACK_SIDE_FILE_H
#define PACK_SIDE_FILE_H

#include "pack/manifest.h"

/* Writes a side file into `folder`, and records its size and checksum in the manifest. */
MUST_USE navpack_status side_file_write(manifest *pack, side_file which, const char *folder,
                                        const buffer *contents, navpack_error *error);

/* Reads a side file into `out`, replacing its contents, and verifies the checksum. */
MUST_USE navpack_status side_file_read(const manifest *pack, side_file which, buffer *out,
                                       navpack_error *error);

/* These two write and read both the vocabulary file and the word counts. For reading, `words` must
 * be empty. */
MUST_USE navpack_status side_file_write_vocabulary(manifest *pack, const char *folder,
                                                   const vocabulary *words, navpack_error *error);
MUST_USE navpack_status side_file_read_vocabulary(const manifest *pack, vocabulary *words,
                                                  navpack_error *error);

#endif
