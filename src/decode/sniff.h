/* Recognizes files that stand where another kind was expected, so that errors can say so. */
#ifndef DECODE_SNIFF_H
#define DECODE_SNIFF_H

#include "base/common.h"

enum { SNIFF_BYTES = 64 };

/* From a file's first SNIFF_BYTES, or all if it has fewer: "a JPEG image" and the like, or NULL. */
const char *sniff_file(span start);

#endif
