/* The table of build options. build_option_table joins the options below with those that each kind
 * of corpus declares. */
#include <assert.h>

#include "base/limits.h"
#include "build/options.h"
#include "os/thread.h"
#include "source/registry.h"
#include "text/tokenizer.h"

#define AT(member) offsetof(build_options, member)

static const char *const stores[] = {[STORE_RAW] = "raw", [STORE_PNG] = "png", NULL};

static const char *const channel_counts[] = {"1", "3", "4", NULL};

// clang-format off
static const option first_options[] = {
    {"cfg", OPTION_CONFIG, 0, 0, "FILE", NULL,
     .help = "read options from a YAML file, such as the reference trainer's"},
    {"data-dir", OPTION_TEXT, 0, AT(data_dir), "SOURCE", NULL,
     .help = "the corpus; an alternative to the SOURCE argument"},
    {"out-path", OPTION_TEXT, 0, AT(out_path), "OUT", NULL,
     .help = "the pack's folder; an alternative to the OUT argument"},

    {"like", OPTION_TEXT, 0, AT(like), "PACK", NULL,
     .help = "take PACK's options and word ids; new words get ids after the old ones"},
    {"base", OPTION_TEXT, 0, AT(base), "PACK", NULL,
     .help = "as --like, and put PACK's samples first; a record with one of their ids replaces it"},

    {"batch-size", OPTION_INTEGER, OPTION_RECORDED, AT(batch_size), "N", "32",
     "samples per batch; a reader can choose another size", .min = 1, .max = LIMIT_BATCH_SIZE},
    {"max-len", OPTION_INTEGER, OPTION_RECORDED, AT(max_len), "N", "65",
     "truncate instructions to N tokens", .min = 1, .max = LIMIT_MAX_LEN},
    {"embedder", OPTION_TEXT, 0, AT(embedder), "NAME", "random",
     .help = "if NAME contains \"bert\", pad every batch to --max-len"},
    {"tokenizer", OPTION_CHOICE, OPTION_RECORDED, AT(tokenizer), "NAME", "whitespace",
     "or \"words\", which splits off punctuation; \"wordpiece\", with --vocab; or \"given\", for the file's own token ids",
     .choices = tokenizer_names},
    {"pad-id", OPTION_INTEGER, OPTION_RECORDED_IF_SET, AT(pad_id), "N", "0",
     "with --tokenizer given, the id that pads token_ids", .min = 0, .max = LIMIT_TOKEN_ID},
    {"cased", OPTION_FLAG, OPTION_RECORDED, AT(cased), NULL, NULL,
     .help = "keep letter case"},
    {"no-special-tokens", OPTION_FLAG, OPTION_RECORDED, AT(no_special_tokens), NULL, NULL,
     .help = "with wordpiece, leave out [CLS] and [SEP]"},
    {"vocab", OPTION_TEXT, 0, AT(vocab), "FILE", NULL,
     .help = "use a fixed vocabulary: a JSON list, one word per line, or another pack"},
    {"min-count", OPTION_INTEGER, OPTION_RECORDED, AT(min_count), "N", "1",
     "keep only words that occur at least N times in train", .min = 1, .max = INT64_MAX},

    {"path-width", OPTION_INTEGER, OPTION_RECORDED, AT(path_width), "N", "8",
     "draw each point as a square of 2N x 2N pixels", .min = 1, .max = LIMIT_CANVAS_SIDE},
    {"connect", OPTION_FLAG, OPTION_RECORDED, AT(connect), NULL, NULL,
     .help = "join a path's points by lines, for sparse waypoints"},
    {"image-size", OPTION_INTEGER, OPTION_RECORDED, AT(source.image_size), "N", "512",
     "the width and height of maps and masks, in pixels", .min = 1, .max = LIMIT_CANVAS_SIDE},
    {"fit", OPTION_CHOICE, OPTION_RECORDED_IF_SET, AT(source.fit), "stretch|pad|native", "stretch",
     "\"pad\" keeps a map's aspect ratio; \"native\" also stores it at full size, for crops", .choices = MAP_FIT_NAMES},
    {"channels", OPTION_INTEGER, OPTION_RECORDED, AT(channels), "1|3|4", "3",
     "grey, RGB or RGBA maps", .min = 1, .max = 4, .choices = channel_counts},
    {"image-store", OPTION_CHOICE, OPTION_RECORDED, AT(image_store), "raw|png", "raw",
     "\"raw\" maps are faster to read; \"png\" maps are smaller", .choices = stores},
    {0},
};

/* The manifest records options in table order, and the corpora's options come before these.
 * Reordering recorded options would change the bytes of every pack. */
static const option last_options[] = {
    {"read-limit", OPTION_INTEGER, OPTION_RECORDED, AT(source.read_limit), "N", "-1",
     "read only the first N entries of each split; -1 reads all", .min = INT64_MIN, .max = INT64_MAX},
    {"compat", OPTION_FLAG, OPTION_RECORDED, AT(source.compat), NULL, NULL,
     .help = "reproduce the reference script's values, including its quirks"},
    {"skip-bad", OPTION_FLAG, 0, AT(source.skip_bad), NULL, NULL,
     .help = "skip and list damaged inputs instead of stopping"},
    {"overwrite", OPTION_FLAG, 0, AT(overwrite), NULL, NULL,
     .help = "replace the pack in OUT, even if it differs from the new one"},
    {"shard", OPTION_SHARD, 0, AT(shard), "I/N", NULL,
     .help = "build only shard I of N, counting from 0; `navpack merge` joins them"},
    {"threads", OPTION_INTEGER, 0, AT(threads), "N", NULL,
     "threads to use (default: the CPUs that the process may use)", .min = 1, .max = LIMIT_THREADS},
    {"quiet", OPTION_FLAG, 0, AT(quiet), NULL, NULL,
     .help = "print only warnings and errors; also -q"},
    {0},
};
// clang-format on

/* The limit comes from the 64-bit masks in build_options, which have one bit for each option. */
enum { MAX_OPTIONS = 64 };

static option all_options[MAX_OPTIONS + 1];

/* Copies `rows` to `end`, and returns the new end. `offset` is where the struct that the rows
 * describe lies within build_options. */
static option *append(option *end, const option *rows, size_t offset, const char *only_for)
{
    for (; rows && rows->name; rows++, end++) {
        assert(end < all_options + MAX_OPTIONS);
        *end = *rows;
        end->offset += offset;
        end->only_for = only_for;
    }
    return end;
}

static void join_tables(void)
{
    option *end = append(all_options, first_options, 0, NULL);
    for (size_t i = 0; source_kinds[i]; i++) {
        /* Several kinds may share one table of options, which is added only once. */
        if (registry_options_index(i) == i)
            end = append(end, source_kinds[i]->options,
                         AT(source.of_kind) + i * sizeof(kind_options), source_kinds[i]->plural);
    }
    append(end, last_options, 0, NULL);
}

const option *build_option_table(void)
{
    static once_state once = ONCE_INIT;
    run_once(&once, join_tables);
    return all_options;
}
