/* REVERIE's BBox/: the objects that can be seen from each viewpoint. */
#ifndef SOURCE_R2R_OBJECTS_H
#define SOURCE_R2R_OBJECTS_H

#include "source/routes/corpus.h"

typedef struct sighting {
    int64_t node, object;
} sighting;

/* Zeroed, there are no such files. */
typedef struct object_table {
    buffer *scans; /* for each scan of the graph, its sightings */
    size_t count;
} object_table;

/* Reads the folder, if the corpus has one. `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status objects_read(source *corpus, object_table *out, navpack_error *error);
void objects_free(object_table *objects);

/* The int64 nodes that see an object. No data if memory runs out. */
span objects_seen_from(const object_table *objects, int64_t scan, int64_t object, arena *memory);

#endif
