/* Reads a sample from a pack, and draws it with report/paint.h. If the route is short, the picture
 * is a close-up of it. A pack without maps shows its graph. */
#ifndef REPORT_OVERLAY_H
#define REPORT_OVERLAY_H

#include "dataset/dataset.h"
#include "pack/manifest.h"

typedef struct overlay_request {
    const pack_split *split;
    uint64_t sample;
    const uint8_t *prediction; /* NULL, or a strength from 0 to 255 for each pixel of the canvas */
    int max_size; /* shrink a larger picture to this many pixels a side; 0 for no limit */
    span route;   /* a predicted route, as the points of a walk_trace; or empty */
} overlay_request;

/* A picture and its sample's text. Zero it to start. It can be reused for several samples of one
 * pack, which must outlive it. */
typedef struct overlay {
    buffer png;
    arena memory; /* holds `id` and `instruction` */
    const char *id;
    const char *instruction;
    /* The last sample's split stays open, so that its graph is read only once. */
    dataset *samples;
} overlay;

MUST_USE navpack_status overlay_make(const manifest *pack, const overlay_request *request,
                                     overlay *out, navpack_error *error);
void overlay_free(overlay *picture);

#endif
