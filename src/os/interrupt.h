/* Signals, for the command alone: the libraries leave them to their caller. */
#ifndef OS_INTERRUPT_H
#define OS_INTERRUPT_H

#include "base/common.h"

/* From here on, Ctrl-C or SIGTERM is only noted. A second one, or a short wait, ends the program.
 */
void interrupt_catch(void);
bool interrupt_came(void);

/* If one came, dies of it, so that a calling shell stops too. */
void interrupt_raise(void);

/* Makes a limit on file size show as a failed write, with its file's name, in place of a signal. */
void interrupt_ignore_file_size_limit(void);

#endif
