#include "reader/warnings.h"

#include <math.h>

#include "base/number.h"
#include "dataset/degrees.h"
#include "dataset/selection.h"
#include "reader/cache_size.h"
#include "text/directions.h"

enum { RUN_LENGTH = 256 };

typedef struct findings {
    const dataset *samples;
    bool seen[LIMIT_MIX_PARTS];        /* a sample of this part was looked at */
    bool has_heading[LIMIT_MIX_PARTS]; /* and one of them has a heading */
    const dataset *in_degrees;         /* a part whose units are degrees, or NULL */
    navpack_error street;              /* its message is the first street name found, or empty */
} findings;

static navpack_status look_at(const selected_sample *sample, void *context, navpack_error *error)
{
    findings *found = context;
    const size_t part = dataset_origin(found->samples, sample->number).part;
    const span heading = sample->cells[FIELD_HEADING], transform = sample->cells[FIELD_TRANSFORM];
    (void)error;
    found->seen[part] = true;
    found->has_heading[part] |= heading.size > 0 && !isnan(*(const float *)heading.data);
    if (transform.size > 0 &&
        affine_is_from_degrees(transform.data, found->samples->settings->mask.size))
        found->in_degrees = dataset_part(found->samples, part);
    if (!*found->street.message) {
        const span name = directions_find_street(sample->cells[FIELD_INSTRUCTION]);
        error_format(&found->street, NAVPACK_OK, "%.*s", (int)MIN(name.size, 80),
                     (const char *)name.data);
    }
    return NAVPACK_OK;
}

static void warn_of_missing_headings(reader_config *config, const findings *found)
{
    for (size_t i = 0; i < MAX(config->samples->part_count, 1); i++) {
        const dataset *part = dataset_part(config->samples, i);
        if (found->seen[i] && !found->has_heading[i])
            config_warn(config,
                        "%s: the samples of %s have no heading, so heading_up does not turn them; "
                        "give the records a \"heading\", or pass headings to take()",
                        part->name, part->split);
    }
}

navpack_status warnings_check_samples(reader_config *config, navpack_error *error)
{
    const navpack_reader_options *options = &config->options;
    /* A crop that is centred on the route takes its heading from the path. */
    const bool needs_headings =
        options->crop.heading_up && options->crop.center == NAVPACK_CENTER_START;
    const bool turns_words =
        options->augment && options->turn_words && config->reads[FIELD_INSTRUCTION];
    if (!config->crops && !turns_words)
        return NAVPACK_OK;

    findings found = {.samples = config->samples};
    const sample_walk walk = {.wanted = {[FIELD_HEADING] = needs_headings,
                                         [FIELD_TRANSFORM] = config->crops,
                                         [FIELD_INSTRUCTION] = turns_words},
                              .visit = look_at,
                              .context = &found};
    const navpack_status status = selection_spot_check(config->samples, RUN_LENGTH, &walk, NULL);
    if (status == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);

    if (needs_headings && status == NAVPACK_OK)
        warn_of_missing_headings(config, &found);
    if (found.in_degrees)
        config_warn(config,
                    "%s: its units look like degrees of longitude and latitude, so the crop's "
                    "extent of %g is in degrees, and its view is not square on the ground; project "
                    "the paths and bounds to metres, and build again",
                    found.in_degrees->name, options->crop.extent);
    if (*found.street.message)
        config_warn(config,
                    "%s: augment rewrites compass words, also in street names such as \"%s\"; "
                    "turn_words=False leaves them alone",
                    config->samples->name, found.street.message);
    return buffer_status(&config->warnings, error);
}

typedef struct compressed_maps {
    const dataset *samples;
    map_table table;
} compressed_maps;

static navpack_status add_if_compressed(const selected_sample *sample, void *context,
                                        navpack_error *error)
{
    compressed_maps *found = context;
    const dataset *part =
        dataset_part(found->samples, dataset_origin(found->samples, sample->number).part);
    if (part->storage->pack->png_maps &&
        map_table_add(&found->table, *(const digest *)sample->cells[FIELD_MAP].data) < 0)
        return FAIL_MEMORY(error);
    return NAVPACK_OK;
}

/* An upper bound that needs no reading. A manifest counts the maps of all splits together. */
static uint64_t most_compressed_maps(const dataset *samples)
{
    uint64_t count = 0;
    for (size_t i = 0; i < MAX(samples->part_count, 1); i++) {
        const dataset *part = dataset_part(samples, i);
        if (part->storage->pack->png_maps)
            count += MIN(part->storage->pack->map_count, part->length);
    }
    return count;
}

navpack_status warnings_check_cache(reader_config *config, navpack_error *error)
{
    const navpack_reader_options *options = &config->options;
    if (!config->whole_maps || options->cache_bytes == 0)
        return NAVPACK_OK;
    const image shape = settings_map_shape(config->samples->settings);
    const cache_budget budget = cache_size_for_maps(options, 1);
    const uint64_t map_bytes = ROUND_UP(image_bytes(&shape), CACHE_LINE);
    const uint64_t room = cache_budget_left(&budget);
    if (most_compressed_maps(config->samples) <= room / map_bytes)
        return NAVPACK_OK;

    /* Damage that this walk meets is reported later, when its sample is read. */
    compressed_maps found = {.samples = config->samples};
    const selection chosen = {(const uint64_t *)options->indices.places, options->indices.count,
                              options->tags};
    const sample_walk walk = {{[FIELD_MAP] = true}, add_if_compressed, &found, NULL};
    const navpack_status status = selection_walk(config->samples, &chosen, &walk, NULL);
    const uint64_t needed = found.table.count * map_bytes;
    map_table_free(&found.table);
    if (status == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);

    char needed_text[NUMBER_TEXT_SIZE], room_text[NUMBER_TEXT_SIZE];
    if (needed > room)
        config_warn(
            config,
            "%s: the PNG maps of %s take %s once decoded, and the cache has room for %s, so "
            "the rest are decoded at every use, which is slow; raise cache_bytes, or build "
            "with --image-store raw",
            config->samples->name, config->samples->split, number_format_bytes(needed_text, needed),
            number_format_bytes(room_text, room));
    return buffer_status(&config->warnings, error);
}
