/* A pack's vocabulary in the forms that other programs read. */
#ifndef EXPORT_VOCAB_EXPORT_H
#define EXPORT_VOCAB_EXPORT_H

#include "pack/pack.h"

/* Appends the vocabulary in the format of that name. */
MUST_USE navpack_status vocab_export(const navpack_pack *pack, const char *format, buffer *out,
                                     navpack_error *error);

#endif
