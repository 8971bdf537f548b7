/* The interface of a kind of corpus: how it is recognised, its options, and how its entries become
 * samples. Each kind has a folder of its own, and is named only there and in the registry. */
#ifndef SOURCE_KIND_H
#define SOURCE_KIND_H

#include "base/option.h"
#include "source/source.h"

/* Members that are marked optional may be NULL. */
struct source_kind {
    const char *name; /* as the manifest records it */
    /* for the error "--OPTION is for PLURAL only"; required if there are `options` */
    const char *plural;
    const char *description; /* what SOURCE may be, for --help and errors */

    /* The corpus is expected to have train, dev and test, even if the file of one is missing. */
    bool expects_standard_splits;
    const char *const *skip_reasons; /* in the summary's order, ending in NULL */

    /* Optional. The options that only this kind takes. Their offsets refer to a struct that the
     * kind defines, of at most KIND_OPTION_BYTES. */
    const option *options;
    /* Optional. This kind's defaults for common options, as pairs of a name and a value, ending in
     * NULL. They are applied after `open`, which therefore does not see them. */
    const char *const *defaults;
    /* Optional. Computes the defaults that depend on other options. `options` is the kind's
     * struct. */
    void (*complete_options)(void *options, const source_options *common);

    /* Appends advice for the warning that paths miss the canvas. `max_coordinate` is the largest
     * coordinate that was seen, in the corpus's units. */
    void (*advise_on_units)(double max_coordinate, const source_options *common, buffer *out);

    /* Returns true if `path` is a corpus of this kind. Optional only for the registry's last kind,
     * which gets every path that no other kind recognises. */
    bool (*recognizes)(const char *path);
    /* Optional. Returns advice if an entry that another kind rejected looks like an entry of this
     * kind, and otherwise NULL. */
    const char *(*advise)(const value *entry);

    /* Adds the corpus's files, and sets its `root` and `search_hint`. The corpus's `state` starts
     * as `state_size` zeroed bytes. `close` is called even if `open` fails. */
    navpack_status (*open)(source *corpus, const char *path, navpack_error *error);
    void (*close)(source *corpus);
    size_t state_size;

    /* Decides whether an input is to be loaded. It is called for every input in order, on one
     * thread, but only if `open` set the corpus's `filtered`. */
    navpack_status (*filter)(source *corpus, const source_input *input, bool *wanted,
                             navpack_error *error);
    /* Turns one input into samples, and passes them to the sink. Several threads call this at once.
     * Errors start with the path of the file at fault. */
    navpack_status (*load)(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error);
    size_t inputs_per_task; /* how many inputs a thread loads in one task */
};

#endif
