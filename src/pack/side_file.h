/* The small files beside a pack's batches: the vocabulary, its counts, and the skipped inputs. */
#ifndef PACK_SIDE_FILE_H
#define PACK_SIDE_FILE_H

#include "pack/manifest.h"

/* Writes a side file into `folder`, and enters it in the manifest. */
MUST_USE navpack_status side_file_write(manifest *pack, side_file which, const char *folder,
                                        const buffer *contents, navpack_error *error);

/* Replaces `out` with a side file's checked contents. */
MUST_USE navpack_status side_file_read(const manifest *pack, side_file which, buffer *out,
                                       navpack_error *error);

/* The same for the words and their counts together. `words` starts out empty for reading. */
MUST_USE navpack_status side_file_write_vocabulary(manifest *pack, const char *folder,
                                                   const vocabulary *words, navpack_error *error);
MUST_USE navpack_status side_file_read_vocabulary(const manifest *pack, vocabulary *words,
                                                  navpack_error *error);

#endif
