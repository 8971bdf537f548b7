/* Reads a corpus of any kind as a sequence of inputs. One thread takes the inputs in order, without
 * parsing them. Any thread can then load an input, independently of the others. */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "base/hash_map.h"
#include "codec/json_stream.h"
#include "raster/map_fit.h"
#include "route/graph.h"
#include "source/sample.h"

enum { MAX_SOURCE_KINDS = 8, KIND_OPTION_BYTES = 128 };

/* Storage for the struct in which one kind of corpus keeps its options. */
typedef struct kind_options {
    _Alignas(max_align_t) char bytes[KIND_OPTION_BYTES];
} kind_options;

typedef struct source_options {
    int64_t read_limit; /* the maximum number of entries in a split, or negative for no limit */
    int64_t image_size;
    int64_t fit; /* a map_fit */
    int64_t threads;
    bool compat;
    bool skip_bad;
    bool given_tokens; /* token ids come from the corpus's files, and the text is optional */
    /* If --like or --base names a pack of a published corpus, its graph, which may be empty. */
    const nav_graph *like_graph;
    bool like_lacks_masks;                  /* that pack was built with --no-maps */
    kind_options of_kind[MAX_SOURCE_KINDS]; /* indexed by registry_options_index */
} source_options;

/* A JSON file that lists a corpus's entries. */
typedef struct source_file {
    const char *path;
    /* NULL for a file of records that the user named directly. Empty if the file's name is not
     * valid for a split. */
    const char *split;
    const char *alias; /* the name that an earlier release gave this split, or NULL */
    uint64_t bytes;
    /* If the entries are an array within an object, the number of that member, from 1. Otherwise
     * 0. */
    size_t member;
    /* The file is one of several in its split, and the numbering of its entries continues from the
     * earlier ones. */
    bool is_part;
    /* Why all of the file's entries seem unusable, or NULL. An error shows this instead of
     * suggesting --skip-bad. */
    const char *reject_reason;
} source_file;

/* One entry of a source_file, not yet parsed. */
typedef struct source_input {
    const source_file *file;
    uint64_t number; /* the entry's index in its file */
    uint64_t serial; /* its index among all parts of the split; `number` if the file is no part */
    json_location start;
    span text;
    const char *location; /* for messages, such as "FILE: entry 12" */
} source_input;

/* Defined in source/kind.h. */
typedef struct source_kind source_kind;

typedef struct source {
    const source_kind *kind;
    source_options options;
    const void *own_options; /* points to this kind's struct within `options` */
    void *state;             /* private to the kind */
    arena memory;            /* freed when the corpus is closed */
    const char *root;        /* the folder that paths in the corpus are relative to; may be empty */
    buffer file_list;        /* the storage of `files` */
    const source_file *files;
    size_t file_count;
    /* Says where samples were looked for. It ends the error for a corpus that has none. */
    const char *search_hint;
    string_list warnings; /* for the build's summary */
    string_list suggestions;
    buffer graph_file; /* the contents of the pack's graph file, or empty */
    /* A digest of everything besides the entries that `open` read and that affects the samples,
     * such as graphs. Shards can be merged only if they agree on it. */
    digest context;
    bool without_maps;   /* the corpus has no maps, so a missing map is no reason to skip */
    bool filtered;       /* the kind's `filter` must be called for each input */
    bool limit_per_file; /* each file is one split, so --read-limit can stop reading it early */

    size_t next_file;
    json_stream entries;
    hash_map part_entries; /* for each split, the number of entries in its parts so far */
    arena scratch;         /* temporary memory for the kind's `open` and `filter` */
} source;

/* Detects the kind of the corpus at `path`, and opens it. Call source_close afterwards, even if
 * this fails. */
MUST_USE navpack_status source_open(source *corpus, const char *path, const source_options *options,
                                    navpack_error *error);
void source_close(source *corpus);

/* Reads the next input, or returns NAVPACK_END. Its text is valid only until the next call. */
MUST_USE navpack_status source_next(source *corpus, source_input *out, navpack_error *error);
/* Copies an input's text into `memory`, and sets its `location`. Call this before source_load. */
MUST_USE navpack_status source_copy_input(source_input *input, arena *memory, navpack_error *error);

/* For an extra pass over the corpus before the first source_next. source_next_unfiltered does not
 * apply the kind's filter, and source_rewind returns to the first input. */
MUST_USE navpack_status source_next_unfiltered(source *corpus, source_input *out,
                                               navpack_error *error);
void source_rewind(source *corpus);

/* Returns the split of the entries in this file that do not name their own. */
static inline const char *source_default_split(const source_file *file)
{
    return file->split ? file->split : "train";
}

/* Returns a mask with a bit for each of `standard_splits` that the corpus has a file for. */
unsigned source_given_splits(const source *corpus);

/* Returns an estimate of how much of the corpus source_next has read, from 0 to 1. */
double source_fraction(const source *corpus);

/* Turns an input into samples, and passes them to the sink. Several threads may call this at
 * once. */
MUST_USE navpack_status source_load(const source *corpus, const source_input *input, arena *memory,
                                    sink *to, navpack_error *error);

/* Takes the status of reading the file at `path`, and returns the status to report. An I/O error
 * becomes a data error, which --skip-bad can skip, if only this file is at fault: it lacks read
 * permission, or is a loop of links. A failing disk or an inaccessible folder remains an I/O
 * error. */
MUST_USE navpack_status source_classify_failure(const char *path, navpack_status status,
                                                navpack_error *error);

/* Returns a path or message without the corpus's root at its start. */
const char *source_relative(const source *corpus, const char *text);

/* The remaining functions are for the kinds of corpus. */

/* Parses an input's JSON. An error starts with the path of its file. */
MUST_USE navpack_status source_parse(const source_input *input, arena *memory, const value **out,
                                     navpack_error *error);

/* Parses a file's entries and passes each to `visit`, until that returns false. --read-limit and
 * --shard do not apply. Broken entries are left out, since the build reports them when it loads
 * them, so this fails only if memory runs out. The visitor's `memory` lasts for one entry. */
typedef bool (*source_entry_visitor)(const value *entry, arena *memory, void *context);
MUST_USE navpack_status source_each_entry(const source_file *file, source_entry_visitor visit,
                                          void *context, navpack_error *error);

/* Adds a warning to the build's summary. */
void source_warn(source *corpus, const char *format, ...) PRINTF_LIKE(2);

/* Mixes `bytes` into the corpus's `context`. */
void source_depend_on(source *corpus, span bytes);

/* Adds a file to the corpus. Copies its path, and sets `bytes` to its size. */
MUST_USE navpack_status source_add_file(source *corpus, source_file file, navpack_error *error);

#endif
