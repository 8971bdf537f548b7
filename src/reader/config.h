/* A reader's options, checked against its dataset, and all that follows from them. */
#ifndef READER_CONFIG_H
#define READER_CONFIG_H

#include "raster/levels.h"
#include "raster/pixels.h"
#include "reader/outputs.h"

typedef struct reader_config {
    dataset *samples;
    navpack_reader_options options; /* its pointers are valid only while the reader opens */
    uint64_t candidates; /* the samples that `indices` names, or else all of the dataset's */
    output_list outputs;
    bool reads[MAX_FIELDS]; /* the cells that those outputs take */

    mask_style mask; /* of the batches, which may not be the pack's */
    int divisor;     /* of the pack's image size */
    bool redraws;    /* masks are drawn anew from their paths */
    bool crops;
    bool tiled_maps;           /* crops are taken of the maps' own pixels */
    bool whole_maps;           /* else the maps at the pack's size are read, if any are */
    const level_table *levels; /* NULL unless maps have a mean or a deviation */
    pixel_kernels kernels;
    int workers; /* processes that each read a copy of this reader, and so share the memory */

    buffer mirror_pairs;
    vocabulary words;    /* loaded only if an augmentation may rewrite text */
    int64_t window_size; /* steps in an item; 0 where items are samples */
    buffer warnings;     /* for the caller, as text/words.h has them */
    arena memory;
} reader_config;

/* `options` may be NULL, or from an earlier release. The dataset must outlive the config, which
 * must be freed whether or not this succeeds. */
MUST_USE navpack_status config_make(reader_config *out, dataset *samples,
                                    const navpack_reader_options *options, navpack_error *error);
void config_free(reader_config *config);

/* Adds a line to the config's warnings. */
void config_warn(reader_config *config, const char *format, ...) PRINTF_LIKE(2);

/* Works out what is read and redrawn again, after outputs were dropped. */
void config_choose_reads(reader_config *config);

#endif
