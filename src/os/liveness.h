/* Labels that identify a process, so that another process can later check whether it is running. */
#ifndef OS_LIVENESS_H
#define OS_LIVENESS_H

#include "base/common.h"

enum { PROCESS_LABEL_SIZE = 128 };

typedef enum process_state { PROCESS_RUNNING, PROCESS_ENDED, PROCESS_UNKNOWN } process_state;

/* Writes this process's label, which can be used in a file name. The label ends with the process id
 * and the host name, for users to read. */
void process_label(char out[PROCESS_LABEL_SIZE]);

/* Returns the state of the process with this label. That is PROCESS_UNKNOWN if the label comes from
 * another machine, boot or container. */
process_state process_state_of(const char *label);

#endif
