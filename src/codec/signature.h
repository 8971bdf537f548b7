/* Tells what kind of file stands where another was expected, so that an error can say so. A word
 * or a pickle may start with the same bytes, so a signature alone is no reason to refuse a file. */
#ifndef CODEC_SIGNATURE_H
#define CODEC_SIGNATURE_H

#include "base/common.h"

/* From a file's first bytes: "a JPEG image" and the like, or NULL. */
const char *signature_describe(span start);

/* Whether it is what Git LFS or git-annex leaves in place of contents that were not fetched. */
bool signature_is_pointer(span start);

#endif
