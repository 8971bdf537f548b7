#include "pack/split_name.h"

#include "base/limits.h"
#include "codec/utf8.h"

const char *const standard_splits[STANDARD_SPLITS] = {"train", "dev", "test"};

size_t split_standard_index(const char *name)
{
    size_t index = 0;
    while (index < STANDARD_SPLITS && strcmp(name, standard_splits[index]) != 0)
        index++;
    return index;
}

navpack_status split_name_normalize(const char *written, arena *memory, const char **out,
                                    navpack_error *error)
{
    const span trimmed = utf8_trim(span_of(written));
    char *name = arena_copy(memory, trimmed.data, trimmed.size);
    if (!name)
        return FAIL_MEMORY(error);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    if (!*name || trimmed.size > LIMIT_SPLIT_NAME ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
        return FAIL_DATA(error,
                         "\"%.80s\" cannot name a split: use 1 to %d letters, digits, _ and -",
                         written, LIMIT_SPLIT_NAME);
    const bool is_dev =
        strcmp(name, "val") == 0 || strcmp(name, "valid") == 0 || strcmp(name, "validation") == 0;
    *out = is_dev ? "dev" : name;
    return NAVPACK_OK;
}

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

void split_name_words(span name, char out[NAME_WORDS_SIZE])
{
    const char *text = name.data;
    size_t length = 0;
    out[length++] = '_';
    for (size_t i = 0; i < name.size && length + 4 < NAME_WORDS_SIZE; i++) {
        const char lower = (char)(text[i] | 0x20);
        const bool starts_word = lower != text[i] && i + 1 < name.size && is_lower(text[i + 1]);
        if ((!is_lower(lower) || starts_word) && out[length - 1] != '_')
            out[length++] = '_';
        if (is_lower(lower))
            out[length++] = lower;
    }
    if (out[length - 1] != '_')
        out[length++] = '_';
    out[length] = '\0';
}

/* The first match wins, so a phrase must come before any shorter phrase that is its prefix. */
static const struct known_phrase {
    const char *words, *split;
} known_phrases[] = {
    {"_val_train_seen_", "val_train_seen"},
    {"_val_seen_", "val_seen"},
    {"_valseen_", "val_seen"},
    {"_valid_seen_", "val_seen"},
    {"_validation_seen_", "val_seen"},
    {"_val_unseen_", "val_unseen"},
    {"_valunseen_", "val_unseen"},
    {"_valid_unseen_", "val_unseen"},
    {"_validation_unseen_", "val_unseen"},
    {"_dev_seen_", "dev_seen"},
    {"_dev_unseen_", "dev_unseen"},
    {"_test_seen_", "test_seen"},
    {"_test_unseen_", "test_unseen"},
    {"_test_standard_", "test_standard"},
    {"_test_challenge_", "test_challenge"},
    {"_train_", "train"},
    {"_training_", "train"},
    {"_dev_", "dev"},
    {"_val_", "dev"},
    {"_valid_", "dev"},
    {"_validation_", "dev"},
    {"_test_", "test"},
    /* These name a corpus or a format. R2R, R4R and their successors all have the words "r r". */
    {"_r_r_", NULL},
    {"_rxr_", NULL},
    {"_reverie_", NULL},
    {"_guide_", NULL},
    {"_public_", NULL},
    {"_enc_", NULL},
    {"_xlmr_", NULL},
    {"_bertidx_", NULL},
};

static const struct known_phrase *phrase_at(const char *words)
{
    for (size_t i = 0; i < COUNT_OF(known_phrases); i++) {
        if (strncmp(words, known_phrases[i].words, strlen(known_phrases[i].words)) == 0)
            return &known_phrases[i];
    }
    return NULL;
}

split_mention split_name_find(span name)
{
    char words[NAME_WORDS_SIZE];
    split_mention mention = {0};
    split_name_words(name, words);
    for (const char *rest = words; rest[1];) {
        const struct known_phrase *phrase = phrase_at(rest);
        if (phrase && phrase->split) {
            mention.ambiguous |= mention.split && strcmp(mention.split, phrase->split) != 0;
            mention.split = phrase->split;
        }
        mention.other_words += !phrase;
        rest += phrase ? strlen(phrase->words) - 1 : strcspn(rest + 1, "_") + 1;
    }
    if (mention.ambiguous)
        mention.split = NULL;
    return mention;
}
