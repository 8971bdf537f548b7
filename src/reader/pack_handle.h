/* The insides of navpack_pack. */
#ifndef READER_PACK_HANDLE_H
#define READER_PACK_HANDLE_H

#include <navpack/pack.h>

#include "pack/manifest.h"

struct navpack_pack {
    manifest *manifest;
    vocabulary words;
};

#endif
