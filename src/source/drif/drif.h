/* A DRIF workspace: annotation files that list environments, each with a map and a rollout. */
#ifndef SOURCE_DRIF_DRIF_H
#define SOURCE_DRIF_DRIF_H

#include "source/kind.h"

extern const source_kind drif_kind;

#endif
