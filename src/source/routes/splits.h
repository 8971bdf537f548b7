/* Decides which split each file of a published corpus becomes, from the names of the files and of
 * their folders. routes/files.c lists the files first. */
#ifndef SOURCE_ROUTES_SPLITS_H
#define SOURCE_ROUTES_SPLITS_H

#include "source/source.h"

/* A file that may hold routes. */
typedef struct route_file {
    const char *path;
    size_t member;     /* see source_file */
    bool has_routes;   /* its first entries are in the corpus's format */
    bool has_only_ids; /* they are too, but have token ids in place of text */
    /* Earlier releases did not look at this file. A folder that has it must still build, so it gets
     * a warning where another file would get an error. */
    bool optional;
    bool in_subfolder;
    bool is_dense; /* it is one of VLN-CE's _gt files */

    /* The results of route_splits_assign. */
    const char *split; /* NULL if the file is not to be read */
    const char *alias; /* see source_file */

    /* Private to splits.c. */
    bool dropped;            /* it has no routes, or is a copy of another file */
    const char *named_split; /* its whole name as a split's name, or NULL if that is not valid */
    const char *claimed;     /* the standard split that its name or its folder mentions, or NULL */
    int claim_cost;          /* how far its name is from the claimed split's; the lowest wins */
} route_file;

typedef struct route_listing {
    buffer files;             /* of route_file, in the order in which they were found */
    size_t files_with_routes; /* how many of them have `has_routes` */
    bool has_required_routes; /* at least one of those is not optional */
    bool is_lone_file;        /* the user named one file, and not a folder */
    bool has_split_folders;   /* the format is published with a folder for each split (VLN-CE) */
} route_listing;

/* Sets each file's `split` and `alias`, and warns of files that are not read but perhaps should be.
 * Fails if a file that is not optional cannot be given a split of its own. */
MUST_USE navpack_status route_splits_assign(source *corpus, route_listing *listing,
                                            navpack_error *error);

#endif
