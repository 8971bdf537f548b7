/* A record's layers. */
#ifndef SOURCE_RECORDS_RECORD_LAYERS_H
#define SOURCE_RECORDS_RECORD_LAYERS_H

#include "raster/frame.h"
#include "source/records/record_files.h"

/* Whether the value of "layers" is an object of file names. */
bool record_layers_are_given(const value *item);

/* Reads the value of "layers" as a list that ends in a layer with no name. Records had keys of that
 * name before it meant this, so anything but an object of file names gives NULL. */
MUST_USE navpack_status record_layers_read(const value *item, arena *memory,
                                           const navpack_layer **out, navpack_error *error);

/* Takes layers into the pack, and into `ground`. If a file is not there, sets `*missing` instead.
 */
MUST_USE navpack_status record_layers_store(const file_search *search, const navpack_layer *layers,
                                            arena *memory, frame *ground, layer_set *out,
                                            const char **missing, navpack_error *error);

#endif
