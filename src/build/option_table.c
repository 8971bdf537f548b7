#include "base/bounds.h"
#include "build/options.h"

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
    {"vocab", OPTION_TEXT, 0, AT(vocab), "FILE", NULL,
     .help = "fix the vocabulary: a JSON list, or one word a line"},

    {"path-width", OPTION_INTEGER, OPTION_RECORDED, AT(path_width), "N", "8",
     "half the side of the square drawn at each point", .least = 1, .most = LIMIT_CANVAS_SIDE},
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

    {"read-limit", OPTION_INTEGER, OPTION_RECORDED, AT(source.read_limit), "N", "-1",
     "keep each split's first N entries; negative for all", .least = INT64_MIN, .most = INT64_MAX},
    {"compat", OPTION_FLAG, OPTION_RECORDED, AT(source.compat), NULL, NULL,
     .help = "give the reference script's values, quirks included"},
    {"skip-bad", OPTION_FLAG, 0, AT(skip_bad), NULL, NULL,
     .help = "skip and list damaged inputs, in place of stopping"},
    {"overwrite", OPTION_FLAG, 0, AT(overwrite), NULL, NULL,
     .help = "replace a different pack in OUT"},
    {"threads", OPTION_INTEGER, 0, AT(threads), "N", NULL,
     "threads to use (default: the CPUs that the process may use)", .least = 1, .most = LIMIT_THREADS},
    {"quiet", OPTION_FLAG, 0, AT(quiet), NULL, NULL,
     .help = "print only warnings and errors"},
    {0},
};
// clang-format on

_Static_assert(COUNT_OF(build_option_table) <= 64, "build_options has a bit for each option");

const option trainer_option_table[] = {
    {"checkpoint-dir", OPTION_TEXT, .initial = "models/language_pretrain"},
    {"checkpoint-every", OPTION_INTEGER, .initial = "64"},
    {"cuda", OPTION_INTEGER, .initial = NULL},
    {"debug-image-threshold", OPTION_REAL, .initial = "-1"},
    {"debug-image-top-k", OPTION_INTEGER, .initial = "-1"},
    {"dropout", OPTION_REAL, .initial = "0.2"},
    {"embed-dropout", OPTION_REAL, .initial = "0.2"},
    {"embedding-dim", OPTION_INTEGER, .initial = "300"},
    {"embedding-file", OPTION_TEXT, .initial = NULL},
    {"encoder-type", OPTION_TEXT, .initial = "TransformerEncoder"},
    {"ff-dim", OPTION_INTEGER, .initial = "1024"},
    {"gamma", OPTION_REAL, .initial = "0.7"},
    {"generate-after-n", OPTION_INTEGER, .initial = "10"},
    {"hidden-dim", OPTION_INTEGER, .initial = "512"},
    {"init-scale", OPTION_INTEGER, .initial = "4"},
    {"learn-rate", OPTION_REAL, .initial = "3e-5"},
    {"locality-mask", OPTION_FLAG, .initial = NULL},
    {"locality-neighborhood", OPTION_INTEGER, .initial = "5"},
    {"lr-factor", OPTION_REAL, .initial = "1.0"},
    {"n-classes", OPTION_INTEGER, .initial = "2"},
    {"n-heads", OPTION_INTEGER, .initial = "8"},
    {"n-layers", OPTION_INTEGER, .initial = "6"},
    {"num-epochs", OPTION_INTEGER, .initial = "3"},
    {"num-models-to-keep", OPTION_INTEGER, .initial = "5"},
    {"output-type", OPTION_TEXT, .initial = "per-patch"},
    {"overfit", OPTION_FLAG, .initial = NULL},
    {"patch-size", OPTION_INTEGER, .initial = "8"},
    {"pos-encoding-type", OPTION_TEXT, .initial = "fixed-separate"},
    {"pretrained-weights", OPTION_TEXT, .initial = NULL},
    {"resolution", OPTION_INTEGER, .initial = "64"},
    {"resume", OPTION_FLAG, .initial = NULL},
    {"score-type", OPTION_TEXT, .initial = "acc"},
    {"seed", OPTION_INTEGER, .initial = "12"},
    {"shuffle", OPTION_FLAG, .initial = NULL},
    {"small-batch-size", OPTION_INTEGER, .initial = "8"},
    {"split-type", OPTION_TEXT, .initial = "random"},
    {"test", OPTION_FLAG, .initial = NULL},
    {"validation-limit", OPTION_INTEGER, .initial = "16"},
    {"warmup", OPTION_INTEGER, .initial = "4000"},
    {"zero-weight", OPTION_REAL, .initial = "0.05"},
    {0},
};
