/* Checks a whole pack: every checksum, and every reference from one file to another. */
#ifndef PACK_VERIFY_H
#define PACK_VERIFY_H

#include "pack/manifest.h"

typedef struct verify_listener {
    /* Told once of each damaged or missing file, by its name within the data folder, or NULL for
     * the manifest. If NULL, the first one ends the check with its error. */
    void (*damaged)(const char *name, const navpack_error *fault, void *context);
    /* Asked now and then; a result other than NAVPACK_OK ends the check. May be NULL. */
    navpack_status (*tick)(double fraction, void *context, navpack_error *error);
    void *context;
} verify_listener;

MUST_USE navpack_status verify_pack(const manifest *pack, int threads,
                                    const verify_listener *listener, navpack_error *error);

#endif
