/* A tokenizer.json with which Hugging Face's `tokenizers` gives a pack's ids. */
#ifndef EXPORT_TOKENIZER_JSON_H
#define EXPORT_TOKENIZER_JSON_H

#include "pack/pack.h"

/* Appends the file's text. */
MUST_USE navpack_status tokenizer_json_export(const navpack_pack *pack, buffer *out,
                                              navpack_error *error);

#endif
