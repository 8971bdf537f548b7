/* For --base: puts the samples of an existing pack in front of those that were ingested. */
#ifndef BUILD_BASE_JOIN_H
#define BUILD_BASE_JOIN_H

#include "build/run.h"

/* Replaces the spool in an ingest's `folder` with one that has the base's samples, in their order,
 * and then the new ones. A new sample whose id the base has in that split takes the old one's
 * position. The folder's graph becomes the union of both graphs. The base is only read. */
MUST_USE navpack_status base_join(build_run *run, const char *folder, navpack_error *error);

#endif
