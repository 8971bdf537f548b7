/* Turns a pack's samples back into records, from which a build makes the same samples again. */
#ifndef EXPORT_RECORD_EXPORT_H
#define EXPORT_RECORD_EXPORT_H

#include "dataset/dataset.h"
#include "dataset/rasters.h"

/* Only one thread may use it at a time. */
typedef struct record_exporter {
    const manifest *pack;
    dataset *samples;
    dataset_cursor *cursor;
    const nav_graph *graph; /* NULL unless the routes have nodes */
    raster_reader rasters;
    span cells[MAX_FIELDS]; /* of the current sample; its arrays are among them */
    arena memory;
    buffer text; /* the current record as JSON, without its map, layers and arrays */
} record_exporter;

/* Fails with NAVPACK_ERROR_USAGE if records cannot hold all that the pack has. The pack must
 * outlive the exporter. Call record_exporter_close even if this fails. */
MUST_USE navpack_status record_exporter_open(record_exporter *state, const manifest *pack,
                                             const char *split, navpack_error *error);
void record_exporter_close(record_exporter *state);

/* Makes a sample the current one, and sets `cells` and `text`. */
MUST_USE navpack_status record_exporter_read(record_exporter *state, uint64_t number,
                                             navpack_error *error);

/* These read the current record's map, which it must have, and one of its layers. The pixels are
 * valid until the next call. */
MUST_USE navpack_status record_exporter_map(record_exporter *state, image *out,
                                            navpack_error *error);
MUST_USE navpack_status record_exporter_layer(record_exporter *state, size_t layer_index,
                                              image *out, navpack_error *error);

#endif
