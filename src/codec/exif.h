/* The one thing that navpack needs from EXIF, for which libexif would be a large dependency. */
#ifndef CODEC_EXIF_H
#define CODEC_EXIF_H

#include "base/common.h"

/* The orientation, from 1 to 8, in the data of a JPEG's APP1 segment. 0 if it gives none. */
int exif_orientation(span segment);

#endif
