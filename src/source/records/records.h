/* Records: any corpus of instructions and routes, as JSON Lines or a JSON array. */
#ifndef SOURCE_RECORDS_RECORDS_H
#define SOURCE_RECORDS_RECORDS_H

#include "source/kind.h"

extern const source_kind records_kind;

#endif
