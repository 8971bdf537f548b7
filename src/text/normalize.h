/* Unicode's normalization forms, in time that is linear in the text. */
#ifndef TEXT_NORMALIZE_H
#define TEXT_NORMALIZE_H

#include "base/buffer.h"

/* Appends valid UTF-8 in Form C if `compose` is set, and otherwise in Form D. */
void normalize_put(buffer *out, span text, bool compose);

#endif
