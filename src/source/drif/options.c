#include "source/drif/options.h"

/* DRIF's field is this wide in metres, and in the units of its curves. */
#define FIELD_METRES 4.7
#define FIELD_CURVE_UNITS 1000.0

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
    options->scale_given = options->scale != 0;
    if (!options->scale_given)
        options->scale = 100.0 * (double)common->image_size / 512;
    options->steps |= options->step_frames;
}

void drif_suggest_scale(source *corpus)
{
    const drif_options *options = corpus->own_options;
    const int64_t size = corpus->options.image_size;
    buffer *out = &corpus->suggestions;
    if (options->scale_given || corpus->options.compat)
        return;
    buffer_format(out, "--scale %.2f is DRIF's own", (double)size / FIELD_METRES);
    if (size != 512)
        buffer_format(out, " at this size, as --scale %.2f is at 512 pixels", 512 / FIELD_METRES);
    buffer_put(out, "; the default, which is the reference's, draws paths 8% smaller");
    buffer_put_char(out, '\0');
}

void drif_advise_on_units(double most, const source_options *common, buffer *out)
{
    if (most > 10 * FIELD_METRES && most < 1.5 * FIELD_CURVE_UNITS)
        buffer_format(
            out,
            "if those are curve units, 0 to 1000, as in DRIF's release of 2018, set --scale %g",
            (double)common->image_size / FIELD_CURVE_UNITS);
    else
        buffer_put(out, "set --scale to the pixels in one unit");
}
