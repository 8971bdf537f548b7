#include "source/records/parts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "pack/split_name.h"
#include "source/records/probe.h"

#define SEPARATORS "-_."

enum { MAX_DIGITS = 9, PADDED_DIGITS = 3, HASH_DIGITS = 16 };

/* How many records of each file are checked for repeated ids, if the files are clearly shards. */
enum { SHARD_IDS_COMPARED = 256 };

static const char *digits_before(const char *stem, const char *end)
{
    while (end > stem && end[-1] >= '0' && end[-1] <= '9')
        end--;
    return end;
}

/* If the text before `*end` ends in `word`, moves `*end` back over the word and returns true. */
static bool take_before(const char *stem, const char **end, const char *word)
{
    const size_t length = strlen(word);
    if ((size_t)(*end - stem) < length || strncmp(*end - length, word, length) != 0)
        return false;
    *end -= length;
    return true;
}

static const char *separator_before(const char *stem, const char *end)
{
    return end > stem && strchr(SEPARATORS, end[-1]) ? end - 1 : end;
}

/* Reads the number that ends at `*end`, and moves `*end` back over it. */
static bool take_number(const char *stem, const char **end, int64_t *out)
{
    const char *start = digits_before(stem, *end);
    if (start == *end || *end - start > MAX_DIGITS)
        return false;
    *out = strtoll(start, NULL, 10);
    *end = start;
    return true;
}

bool part_name_parse(const char *stem, part_name *out)
{
    static const char *const words[] = {"part", "shard", "chunk"};
    const char *end = stem + strlen(stem), *dash = strrchr(stem, '-');
    *out = (part_name){0};
    /* Hugging Face's hub may append a hash, which is ignored. */
    if (dash && strstr(stem, "-of-") && end - dash == 1 + HASH_DIGITS)
        end = dash;
    const char *last = end;
    if (!take_number(stem, &end, &out->number))
        return false;
    out->certain = last - end >= PADDED_DIGITS && *end == '0';
    if (take_before(stem, &end, "-of-")) {
        out->total = out->number;
        out->certain = true;
        if (!take_number(stem, &end, &out->number))
            return false;
    }
    end = separator_before(stem, end);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *before = end;
        if (take_before(stem, &before, words[i]) && separator_before(stem, before) < before)
            end = before - 1;
    }
    out->name_length = (size_t)(end - stem);
    return out->name_length > 0;
}

/* A summary of the files that are numbered as parts of one split. */
typedef struct part_group {
    int64_t count, lowest, highest, total;
    bool certain;        /* all of them are clearly parts */
    bool has_unnumbered; /* another file has the split's name with no number */
} part_group;

static bool is_part_of(const found_file *file, const char *split)
{
    return file->base_split && !file->named_by_key && strcmp(file->base_split, split) == 0;
}

static part_group group_of(const found_file *files, size_t count, const char *split)
{
    part_group group = {.lowest = INT64_MAX, .certain = true};
    for (const found_file *file = files; file < files + count; file++) {
        group.has_unnumbered |= !file->base_split && strcmp(file->file.split, split) == 0;
        if (!is_part_of(file, split))
            continue;
        group.count++;
        group.lowest = MIN(group.lowest, file->part.number);
        group.highest = MAX(group.highest, file->part.number);
        group.total = MAX(group.total, file->part.total);
        group.certain &= file->part.certain;
    }
    return group;
}

/* Decides by the names alone. "test_2017" is a split of its own, and so is "fold_1". "train_1" is a
 * part of "train", unless a file named "train" exists too. */
static bool makes_one_split(part_group group, const char *split)
{
    return *split && (group.certain ||
                      (split_is_standard(split) && !group.has_unnumbered && group.lowest <= 1));
}

/* Returns true if two of the numbered files have an id in common, and each file could be a split of
 * its own instead. */
static bool have_common_ids(const found_file *files, size_t count, const char *split,
                            uint64_t max_records)
{
    hash_map seen = {0};
    bool have_common = false, all_named = true;
    for (size_t i = 0; i < count; i++) {
        if (!is_part_of(&files[i], split))
            continue;
        all_named &= *files[i].file.split && !files[i].file.member;
        have_common = have_common ||
                      probe_repeats_ids(files[i].file.path, (uint32_t)i + 1, max_records, &seen);
    }
    hash_map_free(&seen);
    return have_common && all_named;
}

/* Handles the files that are numbered like `files[0]`. Those in a subfolder are parts already. */
static void join_group(source *corpus, found_file *files, size_t count, const char *split)
{
    const part_group group = group_of(files, count, split);
    const bool could_join = !files->file.is_part && makes_one_split(group, split);
    /* Files that are clearly shards may be many and large, so only their first ids are compared.
     * With --skip-bad the files are always joined, and records with repeated ids are skipped. */
    const uint64_t max_records = group.certain ? SHARD_IDS_COMPARED : UINT64_MAX;
    const bool joins = could_join && (group.count == 1 || corpus->options.skip_bad ||
                                      (group.certain && strcmp(split, "train") == 0) ||
                                      !have_common_ids(files, count, split, max_records));
    const int64_t expected = MAX(group.total, group.highest + 1 - MIN(group.lowest, 1));
    if (could_join && !joins)
        source_warn(corpus,
                    "%s and the files numbered like it have ids in common, so each is a split of "
                    "its own; make their ids distinct to read them as the one split \"%s\"",
                    files->file.path, split);
    if (joins)
        source_warn(corpus,
                    "%s and the files numbered like it, %" PRId64 " in all, were read as the "
                    "one split \"%s\"",
                    files->file.path, group.count, split);
    if ((joins || group.total > 0) && group.count < expected)
        source_warn(corpus,
                    "%s: by their numbers there should be %" PRId64 " such files, but there "
                    "are %" PRId64 "; fetch the others",
                    files->file.path, expected, group.count);
    for (found_file *file = files; file < files + count; file++) {
        if (!is_part_of(file, split))
            continue;
        file->base_split = NULL;
        file->file.split = joins ? split : file->file.split;
        file->file.is_part |= joins;
    }
}

/* Makes the file that has the split's name with no number a part too. Default ids are record
 * numbers, so they would otherwise clash with those of the parts. */
static void join_unnumbered(found_file *files, size_t count, const char *split)
{
    for (found_file *file = files; file < files + count; file++)
        file->file.is_part |= !file->base_split && strcmp(file->file.split, split) == 0;
}

void parts_join(source *corpus, found_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!files[i].base_split || files[i].named_by_key)
            continue;
        const char *split = files[i].base_split;
        if (group_of(files, i, split).has_unnumbered && !files[i].part.certain) {
            files[i].base_split = NULL;
            continue;
        }
        join_group(corpus, files + i, count - i, split);
        if (files[i].file.split == split)
            join_unnumbered(files, count, split);
    }
}
