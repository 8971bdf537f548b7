/* Gets a folder onto the disk, on the run's syncing threads. */
#ifndef BUILD_SYNC_TREE_H
#define BUILD_SYNC_TREE_H

#include "build/run.h"

/* Returns once every file and folder under `folder` is synced. */
MUST_USE navpack_status sync_tree(build_run *run, const char *folder, navpack_error *error);

#endif
