/* Lists how two packs differ, for `navpack diff`. */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include "pack/pack.h"

typedef struct diff_summary {
    uint64_t added, removed, changed; /* samples */
    uint64_t lines;                   /* 0 if the packs do not differ */
    size_t renumbered_words;          /* these alone are no difference */
} diff_summary;

/* Passes each difference to `print` as a line of text, as soon as it is found. */
MUST_USE navpack_status diff_packs(const navpack_pack *old_pack, const navpack_pack *new_pack,
                                   navpack_status (*print)(const buffer *line,
                                                           navpack_error *error),
                                   diff_summary *out, navpack_error *error);

#endif
