/* R2R and its relatives: REVERIE, R4R and RxR. */
#ifndef SOURCE_R2R_R2R_H
#define SOURCE_R2R_R2R_H

#include "source/kind.h"

extern const source_kind r2r_kind;

#endif
