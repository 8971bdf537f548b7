/* The options of a build, declared once: the command line, --help, --cfg, the C API, Python's
 * keywords and the manifest's record all come from this table. */
#ifndef BUILD_OPTIONS_H
#define BUILD_OPTIONS_H

#include "raster/mask.h"
#include "source/kind.h"

#define SKIP_BAD_REMEDY "--skip-bad skips it"

enum { STORE_RAW, STORE_PNG };

typedef struct build_options {
    const char *data_dir;
    const char *out_path;
    int64_t batch_size;
    int64_t max_len;
    int64_t path_width;
    int64_t channels;
    const char *embedder;
    int64_t image_store;
    const char *vocab;
    int64_t tokenizer;
    int64_t min_count;
    shard_option shard;
    int64_t threads;
    bool connect;
    bool cased;
    bool no_special_tokens;
    bool overwrite;
    bool quiet;
    source_options source;

    uint64_t typed;   /* a bit for each option that was set directly, which a --cfg leaves alone */
    uint64_t changed; /* and for each that is not at its default */
    uint64_t given;   /* and for each that was set in any way */
    buffer ignored;   /* the trainer's options that were set directly, as text/words.h has them */
    arena memory;
} build_options;

/* Every option: the build's own, and those of each kind of corpus. */
const option *build_option_table(void);

void options_init(build_options *options);
void options_free(build_options *options);

/* Whether a name, of ours or of the reference's trainer, takes a value on the command line. */
MUST_USE navpack_status options_takes_value(const char *name, bool *takes_value,
                                            navpack_error *error);

MUST_USE navpack_status options_set(build_options *options, const char *name, const char *text,
                                    navpack_error *error);

/* Works out the defaults that depend on other options or on the machine. */
void options_complete(build_options *options);

/* Gives the options that were not set the defaults of this kind of source. */
void options_take_defaults(build_options *options, const source_kind *kind);

/* Refuses options that this kind of source has no use for. */
MUST_USE navpack_status options_check_source(const build_options *options, const source_kind *kind,
                                             navpack_error *error);

/* Whether the option that is kept in this member of `options` is not at its default. */
bool options_changed(const build_options *options, const void *member);

/* Whether it was set directly, not by a --cfg, be it to its default. */
bool options_typed(const build_options *options, const void *member);

static inline bool options_given(const build_options *options, const void *member)
{
    return options_changed(options, member) || options_typed(options, member);
}

bool options_pad_to_max(const build_options *options);
mask_style options_mask_style(const build_options *options);

/* Appends the JSON object that the manifest keeps. */
void options_record(const build_options *options, const source_kind *kind, buffer *out);

/* Sets the options that such an object holds, and gives its kind of source. */
MUST_USE navpack_status options_restore(build_options *options, const value *recorded,
                                        const source_kind **kind, navpack_error *error);

#endif
