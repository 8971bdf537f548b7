#include "reader/map_levels.h"

#include <inttypes.h>
#include <math.h>

#include "text/string_list.h"

static navpack_status check(const char *name, const navpack_per_channel *given, int channels,
                            navpack_error *error)
{
    if (given->count != 0 && given->count != 1 && given->count != channels)
        return FAIL_USAGE(error,
                          "%s takes one value, or one for each of the maps' channels (%d); found "
                          "%" PRId64,
                          name, channels, given->count);
    for (int64_t i = 0; i < given->count; i++) {
        if (!(fabs(given->values[i]) <= FLT_MAX))
            return FAIL_USAGE(error, "%s must be finite, found %g", name, given->values[i]);
    }
    return NAVPACK_OK;
}

static double value_for(const navpack_per_channel *given, int channel, double usual)
{
    return given->count == 0 ? usual : given->values[given->count == 1 ? 0 : channel];
}

navpack_status map_levels_prepare(reader_config *config, navpack_error *error)
{
    const navpack_reader_options *options = &config->options;
    const int channels = config->samples->settings->channels;
    if (options->image_mean.count == 0 && options->image_std.count == 0)
        return NAVPACK_OK;
    TRY(check("image_mean", &options->image_mean, channels, error));
    TRY(check("image_std", &options->image_std, channels, error));
    if (options->image_dtype == NAVPACK_UINT8)
        return FAIL_USAGE(error, "image_mean and image_std need a float image_dtype, not uint8");

    level_table *table = ARENA_NEW(&config->memory, level_table, 1);
    if (!table)
        return FAIL_MEMORY(error);
    table->dtype = options->image_dtype;
    bool too_bright = false;
    for (int channel = 0; channel < channels; channel++) {
        const double mean = value_for(&options->image_mean, channel, 0);
        const double deviation = value_for(&options->image_std, channel, 1);
        if (deviation < FLT_MIN)
            return FAIL_USAGE(error, "image_std must be above 0, found %g", deviation);
        too_bright |= mean > 1;
        levels_set(table, channel, mean, deviation);
    }
    config->levels = table;
    if (too_bright)
        string_list_add(&config->warnings,
                        span_of("image_mean is over 1, but is taken from maps that run from "
                                "0 to 1; divide it and image_std by 255"));
    return buffer_status(&config->warnings, error);
}
