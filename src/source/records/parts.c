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

/* Steps back over `word`, if it is there. */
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

/* Reads the number that ends at `*end`, and steps back over it. */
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
    /* Hugging Face's hub may add a hash. */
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

/* The files that are numbered as parts of one split. */
typedef struct part_group {
    int64_t count, lowest, highest, total;
    bool certain;
    bool has_whole; /* a file has the split's own name too */
} part_group;

static bool is_part_of(const found_file *file, const char *split)
{
    return file->whole && !file->named_by_key && strcmp(file->whole, split) == 0;
}

static part_group group_of(const found_file *files, size_t count, const char *split)
{
    part_group group = {.lowest = INT64_MAX, .certain = true};
    for (const found_file *file = files; file < files + count; file++) {
        group.has_whole |= !file->whole && strcmp(file->file.split, split) == 0;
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

/* "test_2017" is a split of its own, and so is "fold_1". "train_1" is not, unless "train" is there.
 */
static bool makes_one_split(part_group group, const char *split)
{
    return *split &&
           (group.certain || (split_is_standard(split) && !group.has_whole && group.lowest <= 1));
}

/* Whether files that could each be a split have an id in common, and so cannot be one split. */
static bool share_ids(const found_file *files, size_t count, const char *split,
                      uint64_t most_records)
{
    hash_map seen = {0};
    bool shared = false, all_named = true;
    for (size_t i = 0; i < count; i++) {
        if (!is_part_of(&files[i], split))
            continue;
        all_named &= *files[i].file.split && !files[i].file.member;
        shared =
            shared || probe_repeats_ids(files[i].file.path, (uint32_t)i + 1, most_records, &seen);
    }
    hash_map_free(&seen);
    return shared && all_named;
}

static void join_group(source *corpus, found_file *files, size_t count, const char *split)
{
    const part_group group = group_of(files, count, split);
    const bool could_join = !files->file.is_part && makes_one_split(group, split);
    /* Files that are plainly shards may be many and large, so only their first ids are compared.
     * With --skip-bad the files are joined in any case, and repeated ids are skipped. */
    const uint64_t most_records = group.certain ? SHARD_IDS_COMPARED : UINT64_MAX;
    const bool joins = could_join && (group.count == 1 || corpus->options.skip_bad ||
                                      (group.certain && strcmp(split, "train") == 0) ||
                                      !share_ids(files, count, split, most_records));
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
        file->whole = NULL;
        file->file.split = joins ? split : file->file.split;
        file->file.is_part |= joins;
    }
}

/* A file with the split's plain name counts its default ids on with the parts, or they would clash.
 */
static void join_whole(found_file *files, size_t count, const char *split)
{
    for (found_file *file = files; file < files + count; file++)
        file->file.is_part |= !file->whole && strcmp(file->file.split, split) == 0;
}

void parts_join(source *corpus, found_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!files[i].whole || files[i].named_by_key)
            continue;
        const char *split = files[i].whole;
        if (group_of(files, i, split).has_whole && !files[i].part.certain) {
            files[i].whole = NULL;
            continue;
        }
        join_group(corpus, files + i, count - i, split);
        if (files[i].file.split == split)
            join_whole(files, count, split);
    }
}
