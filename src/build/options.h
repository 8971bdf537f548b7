/* The options of a build. They are declared once, in option_table.c. The command line, --help,
 * --cfg, the C API, Python's keywords and the manifest's record of the options all use that
 * table. */
#ifndef BUILD_OPTIONS_H
#define BUILD_OPTIONS_H

#include "raster/mask.h"
#include "source/kind.h"
#include "text/string_list.h"

#define SKIP_BAD_REMEDY "--skip-bad skips it"

enum { STORE_RAW, STORE_PNG };

typedef struct build_options {
    const char *data_dir;
    const char *out_path;
    const char *like, *base;
    int64_t batch_size;
    int64_t max_len;
    int64_t path_width;
    int64_t channels;
    const char *embedder;
    int64_t image_store;
    const char *vocab;
    int64_t tokenizer;
    int64_t pad_id;
    int64_t min_count;
    shard_option shard;
    int64_t threads;
    bool connect;
    bool cased;
    bool no_special_tokens;
    bool overwrite;
    bool quiet;
    source_options source;

    /* Each mask has one bit for each row of build_option_table. */
    uint64_t direct;  /* set directly, not by a --cfg file; a --cfg file does not override these */
    uint64_t changed; /* not at their default */
    uint64_t given;   /* set in any way */
    string_list ignored; /* names of the trainer's options that were set directly */
    arena memory;
} build_options;

/* Returns all options: the general ones, and those of each kind of corpus. The last row has no
 * name. */
const option *build_option_table(void);

void options_init(build_options *options);
void options_free(build_options *options);

/* Reports whether an option takes a value on the command line. `name` may also be one of the
 * reference trainer's options. An unknown name is a usage error. */
MUST_USE navpack_status options_takes_value(const char *name, bool *takes_value,
                                            navpack_error *error);

/* Sets an option directly, from text, which is copied. "cfg" reads a file of options. The trainer's
 * options are only added to `ignored`. */
MUST_USE navpack_status options_set(build_options *options, const char *name, const char *text,
                                    navpack_error *error);

/* Fills in the defaults that depend on other options or on the machine. */
void options_complete(build_options *options);

/* Applies this kind of source's own defaults to the options that were not set. */
void options_take_defaults(build_options *options, const source_kind *kind);

/* Fails if an option that belongs to another kind of source is not at its default. */
MUST_USE navpack_status options_check_source(const build_options *options, const source_kind *kind,
                                             navpack_error *error);

/* Returns true if an option is not at its default. `member` points to its member of `options`. */
bool options_changed(const build_options *options, const void *member);

/* Returns true if an option was set directly, even to its default, and not by a --cfg file. */
bool options_set_directly(const build_options *options, const void *member);

static inline bool options_given(const build_options *options, const void *member)
{
    return options_changed(options, member) || options_set_directly(options, member);
}

/* Returns true if batches are padded to --max-len, and not to their longest instruction. */
bool options_pad_to_max(const build_options *options);
mask_style options_mask_style(const build_options *options);

/* Appends the JSON object that records the options in the manifest. */
void options_record(const build_options *options, const source_kind *kind, buffer *out);

/* The inverse of options_record: sets the options in `recorded`, and returns its kind of source in
 * `*kind`. */
MUST_USE navpack_status options_restore(build_options *options, const value *recorded,
                                        const source_kind **kind, navpack_error *error);

/* Gives the options that were not set the values in another pack's `recorded`, which must outlive
 * them. They then outrank the defaults of a kind of corpus. */
MUST_USE navpack_status options_inherit(build_options *options, const value *recorded,
                                        navpack_error *error);

#endif
