/* A stored sample's map with its route laid over it. A short route is seen from close by. */
#ifndef REPORT_OVERLAY_H
#define REPORT_OVERLAY_H

#include "pack/manifest.h"

typedef struct overlay_request {
    const pack_split *split;
    uint64_t sample;
    const uint8_t *prediction; /* NULL, or a strength from 0 to 255 for each pixel of the canvas */
    int largest;               /* shrink the picture to this many pixels a side; 0 leaves it */
} overlay_request;

/* A picture, and the text that goes with it. Zero it to start. */
typedef struct overlay {
    buffer png;
    arena memory;
    const char *id;
    const char *instruction;
} overlay;

MUST_USE navpack_status overlay_make(const manifest *pack, const overlay_request *request,
                                     overlay *out, navpack_error *error);
void overlay_free(overlay *picture);

#endif
