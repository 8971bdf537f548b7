#include "source/drif/options.h"

#define AT(member) offsetof(drif_options, member)

_Static_assert(sizeof(drif_options) <= KIND_OPTION_BYTES, "the options must fit their room");

// clang-format off
const option drif_option_table[] = {
    {"scale", OPTION_REAL, OPTION_RECORDED, AT(scale), "X", NULL,
     .help = "pixels a metre (default: 100 x image-size / 512)"},
    {"annotation-set", OPTION_TEXT, OPTION_RECORDED, AT(annotation_set), "N", "6000",
     .help = "read configs/SPLIT_annotations_N.json"},
    {"rollouts", OPTION_TEXT, OPTION_RECORDED, AT(rollouts), "NAME", "simulator_basic",
     .help = "read rollouts from data/NAME/"},
    {"env-images", OPTION_TEXT, OPTION_RECORDED, AT(env_images), "NAME", "simulator",
     .help = "read maps from configs/env_img/NAME/"},
    {"steps", OPTION_FLAG, OPTION_RECORDED, AT(steps), NULL, NULL,
     .help = "keep each sample's states, actions, rewards and dones"},
    {"step-frames", OPTION_FLAG, OPTION_RECORDED, AT(step_frames), NULL, NULL,
     .help = "the same, with its camera frames"},
    {"curves", OPTION_FLAG, OPTION_RECORDED, AT(curves), NULL, NULL,
     .help = "take segments from the annotations and curves, with no rollouts"},
    {"merge-segments", OPTION_INTEGER, OPTION_RECORDED, AT(merge_segments), "N", "1",
     "with --curves, add a sample for every 2 to N segments in a row", .least = 1, .most = 64},
    {0},
};
// clang-format on

void drif_complete_options(void *own, const source_options *common)
{
    drif_options *options = own;
    if (options->scale == 0)
        options->scale = 100.0 * (double)common->image_size / 512;
    options->steps |= options->step_frames;
}
