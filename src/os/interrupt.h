/* Signal handling for the navpack command. The libraries must not use this, because signals belong
 * to the program that calls them. */
#ifndef OS_INTERRUPT_H
#define OS_INTERRUPT_H

#include "base/common.h"

/* Installs handlers that record Ctrl-C (SIGINT) or SIGTERM, so that the program can clean up. The
 * program is killed if the signal arrives again, or if it is still running 0.7 s later. */
void interrupt_catch(void);

/* Returns whether one of those signals has been recorded. */
bool interrupt_received(void);

/* If a signal was recorded, ends the program with that signal, so that a calling shell stops
 * too. */
void interrupt_raise(void);

/* Ignores SIGXFSZ. Exceeding the file size limit then gives a write error that names the file,
 * instead of killing the program. */
void interrupt_ignore_file_size_limit(void);

#endif
