/* VLN-CE and RxR-CE. */
#ifndef SOURCE_VLNCE_VLNCE_H
#define SOURCE_VLNCE_VLNCE_H

#include "source/kind.h"

extern const source_kind vlnce_kind;

#endif
