/* Matterport3D's graphs: SCAN_connectivity.json. */
#ifndef SOURCE_ROUTES_CONNECTIVITY_H
#define SOURCE_ROUTES_CONNECTIVITY_H

#include "source/routes/corpus.h"

typedef enum scan_axes {
    AXES_MATTERPORT, /* z is up, and the floor is (x, y) */
    AXES_HABITAT,    /* y is up, and the floor is (x, z): Matterport's (x, -y) */
} scan_axes;

/* Sets the corpus's style, and reads all graphs if a folder of them is given or near. */
MUST_USE navpack_status connectivity_read(source *corpus, scan_axes axes, navpack_error *error);

#endif
