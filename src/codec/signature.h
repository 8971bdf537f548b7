/* Recognizes file formats by their first bytes, so that an error can say what was found instead of
 * the expected format. Valid text or a pickle may happen to start with the same bytes, so a
 * signature alone is not a reason to reject a file. */
#ifndef CODEC_SIGNATURE_H
#define CODEC_SIGNATURE_H

#include "base/common.h"

/* Returns a description such as "a JPEG image" for a file's first bytes, or NULL if they match no
 * known format. */
const char *signature_describe(span start);

/* Returns whether the file is a Git LFS or git-annex pointer, which stands for contents that have
 * not been fetched. */
bool signature_is_pointer(span start);

#endif
