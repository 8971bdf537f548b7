/* The terminal, for the command. */
#ifndef OS_TERMINAL_H
#define OS_TERMINAL_H

#include <stdio.h>

#include "base/common.h"

bool terminal_is(FILE *stream);

/* A usual width if it cannot be told. */
int terminal_columns(FILE *stream);

#endif
