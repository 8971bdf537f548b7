/* REVERIE's BBox/ or BBoxes.json: the objects that can be seen from each viewpoint. */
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
    const char *path; /* of the folder or the file */
    bool is_folder;
    bool *listed; /* for each node, whether it has a file in the folder, or a member in the file */
} object_table;

/* Reads the folder or the file, and warns if the corpus has neither. `out` must be freed whether or
 * not this succeeds. */
MUST_USE navpack_status objects_read(source *corpus, object_table *out, navpack_error *error);
void objects_free(object_table *objects);

/* Warns if the table lacks viewpoints or objects that a file's routes need. */
MUST_USE navpack_status objects_check(source *corpus, const object_table *objects,
                                      const source_file *file, navpack_error *error);

/* The int64 nodes that see an object. No data if memory runs out. */
span objects_seen_from(const object_table *objects, int64_t scan, int64_t object, arena *memory);

#endif
