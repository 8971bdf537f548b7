/* A kind of corpus: how it is recognised, its options, and how its entries become samples. Each
 * kind has a folder of its own and a line in registry.c. Nothing else names it. */
#ifndef SOURCE_KIND_H
#define SOURCE_KIND_H

#include "base/option.h"
#include "source/source.h"

/* What is marked optional may be NULL. */
struct source_kind {
    const char *name;        /* as a manifest records it */
    const char *plural;      /* as in "--OPTION is for PLURAL only"; needed with `options` */
    const char *description; /* what SOURCE may be, for --help and errors */

    bool promises_splits; /* it always has train, dev and test, even where a file is missing */
    const char *const *skip_reasons; /* in the order of a summary, ending in NULL */

    /* Optional. Offsets count within a struct of the kind's own, of up to KIND_OPTION_BYTES. */
    const option *options;
    /* Optional. Pairs of a common option and its default for this kind, ending in NULL. `open` does
     * not see them. */
    const char *const *defaults;
    /* Optional. Works out the defaults that depend on other options. */
    void (*complete_options)(void *own, const source_options *common);

    /* Appends what to do about paths that miss the canvas, whose coordinates reach `most`. */
    void (*advise_on_units)(double most, const source_options *common, buffer *out);

    /* Optional for the registry's last kind, which takes whatever the others leave. */
    bool (*recognizes)(const char *path);
    /* Optional. If an entry that another kind refused looks like one of this kind's, advice. */
    const char *(*advise)(const value *entry);

    /* Adds the corpus's files, and sets its `root` and `search_hint`. Its `state` starts as
     * `state_size` zeroed bytes. */
    navpack_status (*open)(source *corpus, const char *path, navpack_error *error);
    void (*close)(source *corpus);
    size_t state_size;

    /* Sees every input in order, on one thread, and may pass over it. Called only if `open` set the
     * source's `filtered`. */
    navpack_status (*filter)(source *corpus, const source_input *input, bool *wanted,
                             navpack_error *error);
    /* On any thread. Errors start with the path of the file at fault. */
    navpack_status (*load)(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error);
    size_t inputs_per_task;
};

#endif
