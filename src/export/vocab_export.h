/* Exports a pack's vocabulary in formats that other programs read. */
#ifndef EXPORT_VOCAB_EXPORT_H
#define EXPORT_VOCAB_EXPORT_H

#include "pack/pack.h"

/* Appends the vocabulary to `out`. `format` is "json", "txt", "tsv" or "tokenizer". Control
 * characters are escaped, except in the txt format when `for_terminal` is false. */
MUST_USE navpack_status vocab_export(const navpack_pack *pack, const char *format,
                                     bool for_terminal, buffer *out, navpack_error *error);

#endif
