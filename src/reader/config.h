/* A reader's options, checked against its dataset, and everything that is derived from them. */
#ifndef READER_CONFIG_H
#define READER_CONFIG_H

#include "dataset/map_table.h"
#include "pack/feature_table.h"
#include "raster/levels.h"
#include "raster/pixels.h"
#include "reader/outputs.h"
#include "text/string_list.h"

typedef struct reader_config {
    dataset *samples;
    navpack_reader_options options; /* its pointers are valid only while the reader opens */
    uint64_t candidates; /* the samples that `indices` names, or else all of the dataset's */
    output_list outputs;
    bool reads[MAX_FIELDS]; /* the fields that must be read for those outputs */

    mask_style mask; /* of the batches; it may differ from the pack's */
    int divisor;     /* the pack's image size divided by the batches' */
    bool redraws;    /* masks are drawn again from their paths */
    bool crops;
    bool tiled_maps;           /* crops are taken from the tiles of the maps at their own size */
    bool whole_maps;           /* maps are read whole, at the pack's image size */
    const level_table *levels; /* applies image_mean and image_std; NULL without them */
    pixel_kernels kernels;
    int workers; /* the processes that have a copy of this reader, and divide the cache */

    map_table map_numbers; /* filled only if the batches have "map_index" */
    navpack_features *tables[LIMIT_FEATURE_TABLES]; /* in the order of the option `features` */
    const nav_graph *graph;                         /* set only if there are feature tables */
    string_list mirror_pairs;
    vocabulary words;    /* loaded only if an augmentation may rewrite text */
    int64_t window_size; /* episode steps in a window; 0 without windows */
    /* With `static_shapes`, the rows that each sample has room for; otherwise 0. */
    size_t static_points, static_steps;
    string_list warnings;
    arena memory;
} reader_config;

/* `options` may be NULL, or a shorter struct from an earlier release. The dataset must outlive the
 * config. The config must be freed whether or not this succeeds. */
MUST_USE navpack_status config_make(reader_config *out, dataset *samples,
                                    const navpack_reader_options *options, navpack_error *error);
void config_free(reader_config *config);

/* The number of samples in the reader's largest batch. */
static inline uint64_t config_full_rows(const reader_config *config)
{
    const uint64_t size = (uint64_t)config->options.batch_size;
    return config->options.static_shapes ? size : MIN(size, config->candidates);
}

/* Adds a line to the config's warnings. */
void config_warn(reader_config *config, const char *format, ...) PRINTF_LIKE(2);

/* Sets `reads`, `redraws` and the choice of maps from the outputs. Call it again after dropping
 * outputs. */
void config_choose_reads(reader_config *config);

#endif
