/* Whether a process that left its name somewhere is still running. */
#ifndef OS_LIVENESS_H
#define OS_LIVENESS_H

#include "base/common.h"

enum { PROCESS_LABEL_SIZE = 128 };

typedef enum process_state { PROCESS_RUNNING, PROCESS_ENDED, PROCESS_UNKNOWN } process_state;

/* Names this process, in characters that suit a file's name. It ends with the process's id and the
 * machine's name, for people to read. */
void process_label(char out[PROCESS_LABEL_SIZE]);

/* PROCESS_UNKNOWN for a process of another machine, boot or container. */
process_state process_state_of(const char *label);

#endif
