/* Chooses samples by id, tag or word, for `navpack show` and `navpack dump`. */
#ifndef REPORT_CHOICE_H
#define REPORT_CHOICE_H

#include "pack/manifest.h"
#include "text/string_list.h"

/* A sample must match each list that is not empty, and it matches a list if it matches any item. */
typedef struct sample_choice {
    string_list ids, tags;
    string_list words; /* whole words or phrases, in any letter case */
} sample_choice;

typedef struct chosen_sample {
    const pack_split *split;
    uint64_t index;
} chosen_sample;

static inline bool choice_is_everything(const sample_choice *choice)
{
    return choice->ids.size + choice->tags.size + choice->words.size == 0;
}

/* Appends a chosen_sample to `out` for each match in `split`, or in all splits if that is NULL. An
 * id that no sample has is an error. */
MUST_USE navpack_status choice_find(const sample_choice *choice, const manifest *pack,
                                    const pack_split *split, buffer *out, navpack_error *error);

void choice_free(sample_choice *choice);

#endif
