/* A file whose name mentions a standard split, as R2R_val_seen_aug.json does, "claims" that split.
 * Of several files that claim one split, the one with the simplest name gets it. Every other file
 * becomes a split that is named after the whole file. */
#include "source/routes/splits.h"

#include <strings.h>

#include "base/limits.h"
#include "base/number.h"
#include "pack/split_name.h"
#include "source/finder.h"

/* What adds to the cost of a claim: a name that is not exactly the split's, each further word in
 * that name, and a claim that comes only from the folder's name. */
enum { COST_OF_OTHER_NAME = 1, COST_OF_WORD = 2, COST_OF_FOLDER_NAME = 1000 };

static const char *const prefixes[] = {"r2r_", "reverie_", "r4r_", "rxr_", "fgr2r_", NULL};
static const char *const known_splits[] = {"train",      "dev",  "val", "val_seen",
                                           "val_unseen", "test", NULL};

static route_file *first_file(const route_listing *listing)
{
    return BUFFER_ITEMS(&listing->files, route_file);
}

/* An empty buffer's data is NULL, and C does not allow adding even 0 to that. */
static route_file *files_end(const route_listing *listing)
{
    const size_t count = BUFFER_COUNT(&listing->files, route_file);
    return count > 0 ? first_file(listing) + count : first_file(listing);
}

/* Returns the length of the corpus's name at the start of a file name, such as "R2R_" in
 * "R2R_train.json". */
static size_t prefix_length(const char *name)
{
    size_t length = 0;
    for (const char *const *prefix = prefixes; *prefix; prefix++) {
        if (strncasecmp_l(name + length, *prefix, strlen(*prefix), number_locale()) == 0)
            length += strlen(*prefix);
    }
    return length;
}

/* Returns a file's name without the corpus's prefix and the JSON ending: "val_seen_guide" for
 * "rxr_val_seen_guide.jsonl.gz". With `strip_variant`, also removes a suffix such as "_guide",
 * which leaves "val_seen". */
static span bare_name(const route_file *file, bool strip_variant)
{
    static const char *const endings[] = {"_guide", "_enc", "_public", NULL};
    const char *name = file_base_name(file->path);
    name += prefix_length(name);
    span stem = finder_json_stem(name);
    for (const char *const *ending = endings; *ending && strip_variant; ending++)
        finder_strip_suffix(&stem, *ending);
    return stem;
}

static bool same_name(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Returns true if the file is not optional, and is named exactly like a split of the published
 * corpora. */
static bool has_published_name(const route_file *file)
{
    const span name = bare_name(file, true);
    bool is_published = name.size > 4 && strncmp(name.data, "test_", strlen("test_")) == 0;
    for (const char *const *split = known_splits; *split; split++)
        is_published |= name.size == strlen(*split) && memcmp(name.data, *split, name.size) == 0;
    return is_published && !file->optional;
}

static split_mention mention_in_file(const route_file *file)
{
    const char *name = file_base_name(file->path);
    const span stem = finder_json_stem(name);
    return split_name_find(stem.size > 0 ? stem : span_of(name));
}

/* Returns the split that the name of a file's folder mentions. A subfolder of the corpus always
 * counts. The folder that holds a corpus's only file is often named for another reason, as ~/dev
 * is, so it counts only if it names a validation split, or is exactly one of VLN-CE's folders. */
static split_mention mention_in_folder(const route_listing *listing, const route_file *file)
{
    file_path folder, absolute;
    const bool counts = (file->in_subfolder || listing->files_with_routes == 1) &&
                        finder_parent_folder(file->path, &folder, NULL) == NAVPACK_OK &&
                        file_path_resolve(&absolute, folder.text, NULL) == NAVPACK_OK;
    if (!counts)
        return (split_mention){0};
    const char *name = file_base_name(file->in_subfolder ? folder.text : absolute.text);
    const split_mention mention = split_name_find(span_of(name));
    const bool is_reliable =
        file->in_subfolder ||
        (mention.split && strncmp(mention.split, "val_", strlen("val_")) == 0) ||
        (listing->has_split_folders && same_name(mention.split, name) && strcmp(name, "dev") != 0);
    return is_reliable ? mention : (split_mention){0};
}

/* Works out the split that a file claims, and the cost of that claim. */
static navpack_status read_name(source *corpus, const route_listing *listing, route_file *file,
                                navpack_error *error)
{
    split_mention mention = mention_in_file(file);
    TRY(finder_split_name(corpus, bare_name(file, true), &file->named_split, error));
    if (!mention.split && !mention.ambiguous && file->has_routes) {
        mention = mention_in_folder(listing, file);
        file->claim_cost = COST_OF_FOLDER_NAME;
    }
    file->claimed = mention.split;
    if (!same_name(file->named_split, mention.split))
        file->claim_cost += COST_OF_OTHER_NAME + COST_OF_WORD * mention.other_words;
    /* A file that is named as a split is read even if it has no routes, so that its fault is
     * reported. */
    file->dropped = !file->has_routes && !has_published_name(file);
    return NAVPACK_OK;
}

/* Drops the later files whose paths differ from this file's only in their endings, as X.json.gz
 * does from X.json. */
static navpack_status drop_copies(source *corpus, const route_listing *listing, route_file *file,
                                  navpack_error *error)
{
    const size_t stem = finder_json_stem(file->path).size;
    for (route_file *other = first_file(listing); other != files_end(listing); other++) {
        if (other <= file || file->dropped || other->dropped ||
            finder_json_stem(other->path).size != stem ||
            memcmp(other->path, file->path, stem) != 0)
            continue;
        other->dropped = true;
        if (finder_same_text(file->path, other->path))
            continue;
        if (!file->optional && !other->optional)
            return FAIL_DATA(error,
                             "%s and %s should be copies of one split, but their contents differ; "
                             "delete the one that is outdated or damaged",
                             file->path, other->path);
        finder_warn_of_copy(corpus, file->path, other->path);
    }
    return NAVPACK_OK;
}

/* Returns true if `file` has a strictly better claim than `other` to the same split. If neither is
 * better, as with test_1 and test_2, each keeps its own name. */
static bool has_better_claim(const route_file *file, const route_file *other)
{
    if (file->claim_cost != other->claim_cost)
        return file->claim_cost < other->claim_cost;
    if (file->optional != other->optional)
        return other->optional;
    const bool are_variants =
        file->claim_cost <= COST_OF_OTHER_NAME || same_name(file->named_split, other->named_split);
    return are_variants && bare_name(file, false).size < bare_name(other, false).size;
}

/* Gives the file the split that it claims, if its claim is better than every other file's. */
static void settle_claim(const route_listing *listing, route_file *file)
{
    for (route_file *other = first_file(listing); other != files_end(listing); other++) {
        if (other != file && !other->dropped && same_name(other->claimed, file->claimed) &&
            !has_better_claim(file, other))
            return;
    }
    file->split = file->claimed;
}

/* Returns the file that already has a split and uses `name`, either as that split or as its
 * `named_split`. Returns NULL if the name is free. */
static const route_file *holder_of(const route_listing *listing, const char *name)
{
    for (route_file *file = first_file(listing); file != files_end(listing); file++) {
        if (file->split && (same_name(file->split, name) || same_name(file->named_split, name)))
            return file;
    }
    return NULL;
}

static bool is_same_corpus(const route_file *file, const route_file *other)
{
    const char *a = file_base_name(file->path), *b = file_base_name(other->path);
    return prefix_length(a) == prefix_length(b) &&
           strncasecmp_l(a, b, prefix_length(a), number_locale()) == 0;
}

/* Names a split after a file that has not won a standard split. If the short name is taken, the
 * variant's suffix is kept: R2R_train_enc.json beside R2R_train.json becomes "train_enc". */
static navpack_status settle_own_name(source *corpus, const route_listing *listing,
                                      route_file *file, navpack_error *error)
{
    if (file->optional && file->in_subfolder && listing->has_required_routes) {
        source_warn(
            corpus,
            "%s was passed over, since it adds no standard split; to pack it too, give it a "
            "name of its own and put it with the other files",
            file->path);
        return NAVPACK_OK;
    }
    const char *name = file->named_split;
    const route_file *holder = holder_of(listing, name);
    if (holder && is_same_corpus(file, holder)) {
        TRY(finder_split_name(corpus, bare_name(file, false), &name, error));
        holder = holder_of(listing, name);
    }
    if (name && !holder) {
        file->split = name;
        return NAVPACK_OK;
    }
    navpack_error fault;
    if (holder)
        error_format(
            &fault, NAVPACK_ERROR_DATA,
            "%s and %s are both the split \"%s\"; rename one, or move it to another folder",
            holder->path, file->path, holder->split);
    else
        error_format(
            &fault, NAVPACK_ERROR_DATA,
            "%s: its name is not valid for a split; rename it with 1 to %d letters, digits, _ "
            "and -, or move it to another folder",
            file->path, LIMIT_SPLIT_NAME);
    if (!file->optional)
        return FAIL_DATA(error, "%s", fault.message);
    source_warn(corpus, "passed over %s: %s", file_base_name(file->path), fault.message);
    return NAVPACK_OK;
}

static bool has_split(const route_listing *listing, const char *split)
{
    for (route_file *file = first_file(listing); file != files_end(listing); file++) {
        if (same_name(file->split, split))
            return true;
    }
    return false;
}

/* Warns of a file without routes, if its split is missing or if it is JSON of unknown purpose. */
static void warn_of_unread(source *corpus, const route_listing *listing, const route_file *file)
{
    const char *name = file_base_name(file->path);
    const bool is_missing = file->claimed && !has_split(listing, file->claimed);
    if (file->has_only_ids)
        source_warn(corpus,
                    "%s was passed over: its routes have token ids and no text; --tokenizer given "
                    "takes those",
                    file->path);
    else if (is_missing && file->is_dense)
        source_warn(corpus, "%s was passed over: the split \"%s\" has no file of routes; add it",
                    file->path, file->claimed);
    else if (is_missing && finder_json_stem(name).size == 0)
        source_warn(corpus,
                    "%s was passed over, so the split \"%s\" is missing; unpack or convert it to "
                    ".json or .jsonl, which may be gzipped",
                    file->path, file->claimed);
    else if ((is_missing || !file->optional) && !file->is_dense && !strstr(name, "embeddings") &&
             !same_name(file->named_split, "manifest"))
        source_warn(corpus,
                    "%s was passed over: it holds no routes with instructions; if it should, check "
                    "that it is complete, and of the same corpus as the other files",
                    file->path);
}

/* Returns the file's alias, or NULL. Earlier releases named every split after its whole file, and
 * programs still use those names. */
static const char *alias_of(const route_listing *listing, const route_file *file)
{
    for (route_file *other = first_file(listing); other != files_end(listing); other++) {
        if (other != file && other->split && !other->optional &&
            same_name(other->named_split, file->named_split))
            return NULL;
    }
    return file->optional || has_split(listing, file->named_split) ? NULL : file->named_split;
}

static navpack_status settle_splits(source *corpus, const route_listing *listing,
                                    navpack_error *error)
{
    for (route_file *file = first_file(listing); file != files_end(listing); file++)
        TRY(drop_copies(corpus, listing, file, error));
    for (route_file *file = first_file(listing); file != files_end(listing); file++) {
        if (!file->dropped)
            settle_claim(listing, file);
    }
    /* Optional files are named last, so that they cannot take another file's name. */
    for (int optional = 0; optional <= 1; optional++) {
        for (route_file *file = first_file(listing); file != files_end(listing); file++) {
            if (!file->dropped && !file->split && file->optional == optional)
                TRY(settle_own_name(corpus, listing, file, error));
        }
    }
    return NAVPACK_OK;
}

/* Chooses the split of a file that the user named directly. Earlier releases called it "train"
 * unless it had a published name. If it now gets another split, "train" does not become an alias,
 * since a reader of "train" must never be given held-out data. */
static void settle_lone_split(source *corpus, route_file *file)
{
    const bool was_train = !has_published_name(file) || !file->named_split;
    file->split = file->claimed ? file->claimed : was_train ? "train" : file->named_split;
    if (!was_train)
        return;
    file->named_split = NULL;
    if (strcmp(file->split, "train") != 0)
        source_warn(corpus,
                    "%s is the split \"%s\", as its path says, where earlier releases made it "
                    "\"train\"; read it as \"%s\", or name the file train.json to train on it",
                    file->path, file->split, file->split);
    else if (mention_in_file(file).ambiguous)
        source_warn(corpus,
                    "%s: its name mentions several splits, so it is read as \"train\"; rename it "
                    "after the one split that it holds",
                    file->path);
}

navpack_status route_splits_assign(source *corpus, route_listing *listing, navpack_error *error)
{
    for (route_file *file = first_file(listing); file != files_end(listing); file++) {
        TRY(read_name(corpus, listing, file, error));
        if (listing->is_lone_file && !file->dropped)
            settle_lone_split(corpus, file);
    }
    if (!listing->is_lone_file)
        TRY(settle_splits(corpus, listing, error));
    for (route_file *file = first_file(listing); file != files_end(listing); file++) {
        if (file->split)
            file->alias = alias_of(listing, file);
        else if (!file->has_routes)
            warn_of_unread(corpus, listing, file);
    }
    return NAVPACK_OK;
}
