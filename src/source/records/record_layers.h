/* Reads and stores a record's "layers": named rasters that cover the same area as its map. */
#ifndef SOURCE_RECORDS_RECORD_LAYERS_H
#define SOURCE_RECORDS_RECORD_LAYERS_H

#include "raster/frame.h"
#include "source/records/record_files.h"

/* Returns true if `item`, the value of "layers", is an object of file names. */
bool record_layers_are_given(const value *item);

/* Reads the value of "layers" into an array that ends in a layer with no name. Older corpora may
 * use this key for another purpose, so any value but an object of file names sets `*out` to
 * NULL. */
MUST_USE navpack_status record_layers_read(const value *item, arena *memory,
                                           const navpack_layer **out, navpack_error *error);

/* Stores layers in the pack, sorted by name, and adds them to the frame `ground`. If a file does
 * not exist, sets `*missing` to its name and succeeds. */
MUST_USE navpack_status record_layers_store(const file_search *search, const navpack_layer *layers,
                                            arena *memory, frame *ground, layer_set *out,
                                            const char **missing, navpack_error *error);

#endif
