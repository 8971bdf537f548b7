/* Defines navpack_pack, the public handle of an open pack, for code inside the library. */
#ifndef PACK_PACK_H
#define PACK_PACK_H

#include <navpack/pack.h>

#include "pack/manifest.h"

struct navpack_pack {
    manifest *manifest;
    vocabulary words;
};

#endif
