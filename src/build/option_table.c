#include "base/limits.h"
#include "build/options.h"
#include "text/tokenizer.h"

#define AT(member) offsetof(build_options, member)

static const char *const stores[] = {[STORE_RAW] = "raw", [STORE_PNG] = "png", NULL};

// clang-format off
const option build_option_table[] = {
    {"cfg", OPTION_CONFIG, 0, 0, "FILE", NULL,
     .help = "read options from a YAML file, such as the reference trainer's"},
    {"data-dir", OPTION_TEXT, 0, AT(data_dir), "SOURCE", NULL,
     .help = "the corpus, in place of the first argument"},
    {"out-path", OPTION_TEXT, 0, AT(out_path), "OUT", NULL,
     .help = "the pack's folder, in place of the second"},

    {"batch-size", OPTION_INTEGER, OPTION_RECORDED, AT(batch_size), "N", "32",
     "samples in a batch, unless the reader asks otherwise", .least = 1, .most = LIMIT_BATCH_SIZE},
    {"max-len", OPTION_INTEGER, OPTION_RECORDED, AT(max_len), "N", "65",
     "tokens kept of each instruction", .least = 1, .most = LIMIT_MAX_LEN},
    {"embedder", OPTION_TEXT, 0, AT(embedder), "NAME", "random",
     .help = "a name with \"bert\" in it pads every batch to --max-len"},
    {"tokenizer", OPTION_CHOICE, OPTION_RECORDED, AT(tokenizer), "whitespace|words|wordpiece", "whitespace",
     "words splits off punctuation; wordpiece needs --vocab", .choices = tokenizer_names},
    {"cased", OPTION_FLAG, OPTION_RECORDED, AT(cased), NULL, NULL,
     .help = "keep letter case"},
    {"no-special-tokens", OPTION_FLAG, OPTION_RECORDED, AT(no_special_tokens), NULL, NULL,
     .help = "with wordpiece, leave out [CLS] and [SEP]"},
    {"vocab", OPTION_TEXT, 0, AT(vocab), "FILE", NULL,
     .help = "fix the vocabulary: a JSON list, one word a line, or another pack"},
    {"min-count", OPTION_INTEGER, OPTION_RECORDED, AT(min_count), "N", "1",
     "leave rarer words out of the vocabulary", .least = 1, .most = INT64_MAX},

    {"path-width", OPTION_INTEGER, OPTION_RECORDED, AT(path_width), "N", "8",
     "half the side of the square drawn at each point", .least = 1, .most = LIMIT_CANVAS_SIDE},
    {"connect", OPTION_FLAG, OPTION_RECORDED, AT(connect), NULL, NULL,
     .help = "join a path's points by lines, for sparse waypoints"},
    {"image-size", OPTION_INTEGER, OPTION_RECORDED, AT(source.image_size), "N", "512",
     "the side of maps and masks, in pixels", .least = 1, .most = LIMIT_CANVAS_SIDE},
    {"channels", OPTION_INTEGER, OPTION_RECORDED, AT(channels), "1|3|4", "3",
     "grey, RGB or RGBA maps", .least = 1, .most = 4},
    {"image-store", OPTION_CHOICE, OPTION_RECORDED, AT(image_store), "raw|png", "raw",
     "keep maps decoded, for speed, or as PNG, for small disks", .choices = stores},

    {"scale", OPTION_REAL, OPTION_RECORDED | OPTION_DRIF, AT(source.scale), "X", NULL,
     .help = "pixels a metre (default: 100 x image-size / 512)"},
    {"annotation-set", OPTION_TEXT, OPTION_RECORDED | OPTION_DRIF, AT(source.annotation_set), "N", "6000",
     .help = "read configs/SPLIT_annotations_N.json"},
    {"rollouts", OPTION_TEXT, OPTION_RECORDED | OPTION_DRIF, AT(source.rollouts), "NAME", "simulator_basic",
     .help = "read rollouts from data/NAME/"},
    {"env-images", OPTION_TEXT, OPTION_RECORDED | OPTION_DRIF, AT(source.env_images), "NAME", "simulator",
     .help = "read maps from configs/env_img/NAME/"},
    {"steps", OPTION_FLAG, OPTION_RECORDED | OPTION_DRIF, AT(source.steps), NULL, NULL,
     .help = "keep each sample's states, actions, rewards and dones"},
    {"step-frames", OPTION_FLAG, OPTION_RECORDED | OPTION_DRIF, AT(source.step_frames), NULL, NULL,
     .help = "the same, with its camera frames"},
    {"curves", OPTION_FLAG, OPTION_RECORDED | OPTION_DRIF, AT(source.curves), NULL, NULL,
     .help = "take segments from the annotations and curves, with no rollouts"},
    {"merge-segments", OPTION_INTEGER, OPTION_RECORDED | OPTION_DRIF, AT(source.merge_segments), "N", "1",
     "with --curves, add a sample for every 2 to N segments in a row", .least = 1, .most = 64},

    {"read-limit", OPTION_INTEGER, OPTION_RECORDED, AT(source.read_limit), "N", "-1",
     "keep each split's first N entries; negative for all", .least = INT64_MIN, .most = INT64_MAX},
    {"compat", OPTION_FLAG, OPTION_RECORDED, AT(source.compat), NULL, NULL,
     .help = "give the reference script's values, quirks included"},
    {"skip-bad", OPTION_FLAG, 0, AT(skip_bad), NULL, NULL,
     .help = "skip and list damaged inputs, in place of stopping"},
    {"overwrite", OPTION_FLAG, 0, AT(overwrite), NULL, NULL,
     .help = "replace a different pack in OUT"},
    {"shard", OPTION_SHARD, 0, AT(shard), "I/N", NULL,
     .help = "collect every Nth input from number I (from 0), for `navpack merge`"},
    {"threads", OPTION_INTEGER, 0, AT(threads), "N", NULL,
     "threads to use (default: the CPUs that the process may use)", .least = 1, .most = LIMIT_THREADS},
    {"quiet", OPTION_FLAG, 0, AT(quiet), NULL, NULL,
     .help = "print only warnings and errors"},
    {0},
};
// clang-format on

_Static_assert(COUNT_OF(build_option_table) <= 64, "build_options has a bit for each option");
