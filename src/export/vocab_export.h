/* A pack's vocabulary in the forms that other programs read. */
#ifndef EXPORT_VOCAB_EXPORT_H
#define EXPORT_VOCAB_EXPORT_H

#include "pack/pack.h"

/* Appends the vocabulary in the format of that name. Control characters are spelled out in every
 * format but txt, and there too if it is `for_terminal`. */
MUST_USE navpack_status vocab_export(const navpack_pack *pack, const char *format,
                                     bool for_terminal, buffer *out, navpack_error *error);

#endif
