/* The insides of navpack_pack. */
#ifndef PACK_PACK_H
#define PACK_PACK_H

#include <navpack/pack.h>

#include "pack/manifest.h"

struct navpack_pack {
    manifest *manifest;
    vocabulary words;
};

#endif
