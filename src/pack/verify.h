/* Checks a whole pack: every checksum, and every reference from one file to another. */
#ifndef PACK_VERIFY_H
#define PACK_VERIFY_H

#include "pack/manifest.h"

typedef struct verify_listener {
    /* Called once for each damaged or missing file. `name` is relative to the data folder, or NULL
     * for the manifest. If this callback is NULL, the check stops at the first such file and
     * returns its error. */
    void (*damaged)(const char *name, const navpack_error *fault, void *context);
    /* Called periodically with the fraction done. Any result other than NAVPACK_OK stops the check.
     * May be NULL. */
    navpack_status (*tick)(double fraction, void *context, navpack_error *error);
    void *context;
} verify_listener;

MUST_USE navpack_status verify_pack(const manifest *pack, int threads,
                                    const verify_listener *listener, navpack_error *error);

#endif
