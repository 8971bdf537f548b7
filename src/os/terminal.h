/* Queries about the terminal, for the navpack command's output. */
#ifndef OS_TERMINAL_H
#define OS_TERMINAL_H

#include <stdio.h>

#include "base/common.h"

/* Returns whether the stream is connected to a terminal. */
bool stream_is_terminal(FILE *stream);

/* Returns the terminal's width in characters, or 80 if that is unknown. */
int terminal_columns(FILE *stream);

#endif
