/* Reads which objects can be seen from each viewpoint, from REVERIE's BBox/ folder or from
 * BBoxes.json. REVERIE's scoring needs this. */
#ifndef SOURCE_R2R_OBJECTS_H
#define SOURCE_R2R_OBJECTS_H

#include "source/routes/corpus.h"

/* An object that can be seen from a node of the graph. */
typedef struct sighting {
    int64_t node, object;
} sighting;

/* A zeroed table means that the corpus has no such files. */
typedef struct object_table {
    buffer *scans;    /* for each scan of the graph, a buffer of sighting */
    size_t count;     /* the number of scans */
    const char *path; /* of the folder or the file */
    bool is_folder;
    bool *listed; /* for each node, whether it has a file in the folder, or a member in the file */
} object_table;

/* Reads BBox/, or else BBoxes.json, and warns if the corpus has neither. Call objects_free
 * afterwards, even if this fails. */
MUST_USE navpack_status objects_read(source *corpus, object_table *out, navpack_error *error);
void objects_free(object_table *objects);

/* Warns if the table lacks viewpoints or objects that a file's routes need. */
MUST_USE navpack_status objects_check(source *corpus, const object_table *objects,
                                      const source_file *file, navpack_error *error);

/* Returns the nodes from which an object can be seen, as int64_t. The span's data is NULL if memory
 * runs out. */
span objects_seen_from(const object_table *objects, int64_t scan, int64_t object, arena *memory);

#endif
