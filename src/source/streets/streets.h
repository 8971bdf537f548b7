/* Touchdown and map2seq. */
#ifndef SOURCE_STREETS_STREETS_H
#define SOURCE_STREETS_STREETS_H

#include "source/kind.h"

extern const source_kind streets_kind;

#endif
