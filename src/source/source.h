/* A corpus of any kind, as a sequence of inputs that threads can load apart from one another. */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "base/hash_map.h"
#include "codec/json_stream.h"
#include "raster/map_fit.h"
#include "source/sample.h"

enum { MAX_SOURCE_KINDS = 8, KIND_OPTION_BYTES = 128 };

/* Room for the struct in which one kind of corpus keeps its options. */
typedef struct kind_options {
    _Alignas(max_align_t) char bytes[KIND_OPTION_BYTES];
} kind_options;

typedef struct source_options {
    int64_t read_limit;
    int64_t image_size;
    int64_t fit; /* a map_fit */
    int64_t threads;
    bool compat;
    bool skip_bad;
    kind_options of_kind[MAX_SOURCE_KINDS]; /* at each kind's registry_options_index */
} source_options;

/* A file of entries. */
typedef struct source_file {
    const char *path;
    const char *split; /* NULL for a lone file; empty if its name cannot be a split's */
    const char *alias; /* the name that an earlier release gave that split, or NULL */
    uint64_t bytes;
    size_t member; /* if the entries are an array within an object, which of its members, from 1 */
    bool is_part;  /* its entries are numbered on from those of its split's earlier files */
    const char *reject_reason; /* why all of its entries seem unusable, so that skipping is no
                                  remedy; or NULL */
} source_file;

/* One entry of such a file, not yet parsed. */
typedef struct source_input {
    const source_file *file;
    uint64_t number; /* in its file, from 0 */
    uint64_t serial; /* the same, but counting on through the parts of a split */
    json_location start;
    span text;
    const char *location; /* for messages, such as "FILE: entry 12" */
} source_input;

/* source/kind.h defines it. */
typedef struct source_kind source_kind;

typedef struct source {
    const source_kind *kind;
    source_options options;
    const void *own_options; /* the kind's, within `options` */
    void *state;             /* the kind's */
    arena memory;
    const char *root; /* the folder that the corpus's own paths start from; may be empty */
    buffer file_list;
    const source_file *files;
    size_t file_count;
    const char *search_hint; /* where samples were looked for, to end the error if there are none */
    buffer warnings;         /* for the summary, as text/words.h has them */
    buffer suggestions;
    buffer graph_file; /* as the pack will have it, or empty */
    digest context;    /* of whatever else `open` read that decides the samples */
    bool without_maps;
    bool filtered;       /* the kind's `filter` has to see each input */
    bool limit_per_file; /* each file is one split, so --read-limit can stop reading it */

    size_t next_file;
    json_stream entries;
    hash_map part_entries; /* how many each split has had in its parts so far */
    arena scratch;         /* the kind's, as it opens and filters */
} source;

/* Tells the kind of corpus at `path`. It may be closed whether or not this succeeds. */
MUST_USE navpack_status source_open(source *corpus, const char *path, const source_options *options,
                                    navpack_error *error);
void source_close(source *corpus);

/* The next input, or NAVPACK_END. It can be loaded once it has been kept. */
MUST_USE navpack_status source_next(source *corpus, source_input *out, navpack_error *error);
MUST_USE navpack_status source_keep(source_input *input, arena *memory, navpack_error *error);

/* For a pass before the first source_next: the same without the kind's filter, and the way back. */
MUST_USE navpack_status source_next_unfiltered(source *corpus, source_input *out,
                                               navpack_error *error);
void source_rewind(source *corpus);

static inline const char *source_default_split(const source_file *file)
{
    return file->split ? file->split : "train";
}

/* A bit for each of `standard_splits` that the corpus has a file for. */
unsigned source_given_splits(const source *corpus);

/* About how much of the corpus source_next has given, from 0 to 1. */
double source_fraction(const source *corpus);

MUST_USE navpack_status source_load(const source *corpus, const source_input *input, arena *memory,
                                    sink *to, navpack_error *error);

/* Returns the outcome of reading a file of the corpus. One that may not be opened, or that is a
 * loop of links, is bad input, unlike a disk that fails or a folder that may not be entered. */
MUST_USE navpack_status source_classify_failure(const char *path, navpack_status status,
                                                navpack_error *error);

/* Takes the corpus's own location off the start of a path or message. */
const char *source_relative(const source *corpus, const char *text);

/* The rest is for a kind of source. */

MUST_USE navpack_status source_parse(const source_input *input, arena *memory, const value **out,
                                     navpack_error *error);

/* Parses a file's entries and passes each to `visit`, until that returns false. --read-limit and
 * --shard do not apply. Broken entries are left out, since the build reports them when it loads
 * them, so this fails only if memory runs out. The visitor's `memory` lasts for one entry. */
typedef bool (*source_entry_visitor)(const value *entry, arena *memory, void *context);
MUST_USE navpack_status source_each_entry(const source_file *file, source_entry_visitor visit,
                                          void *context, navpack_error *error);

void source_warn(source *corpus, const char *format, ...) PRINTF_LIKE(2);

/* Adds to the corpus's `context`. */
void source_depend_on(source *corpus, span bytes);

/* Takes `file` but for its size. Its path is copied. */
MUST_USE navpack_status source_add_file(source *corpus, source_file file, navpack_error *error);

#endif
