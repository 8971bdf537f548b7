/* Recognizes files that stand where another kind was expected, so that errors can say so. */
#ifndef CODEC_SIGNATURE_H
#define CODEC_SIGNATURE_H

#include "base/common.h"

enum { SIGNATURE_MOST_BYTES = 64 };

/* From a file's first SIGNATURE_MOST_BYTES, or all if it has fewer: "a JPEG image" and the like, or
 * NULL. */
const char *signature_describe(span start);

#endif
