/* Reads the file that --cfg names: a YAML mapping from option names to scalar values. */
#ifndef BUILD_CONFIG_H
#define BUILD_CONFIG_H

#include "base/error.h"

/* Receives one option from the file. `text` is NULL if its value is YAML's null. */
typedef navpack_status (*config_visitor)(const char *name, const char *text, void *context,
                                         navpack_error *error);

/* Calls `visit` for each option, in the file's order. Errors, including those that `visit` returns,
 * are prefixed with the file's path and the line number. */
MUST_USE navpack_status config_read(const char *path, config_visitor visit, void *context,
                                    navpack_error *error);

#endif
