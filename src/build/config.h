/* --cfg: a YAML mapping from option names to single values. */
#ifndef BUILD_CONFIG_H
#define BUILD_CONFIG_H

#include "base/error.h"

/* `text` is NULL for YAML's null. */
typedef navpack_status (*config_visitor)(const char *name, const char *text, void *context,
                                         navpack_error *error);

/* Visits each pair in order. Errors, the visitor's too, name the file and the line. */
MUST_USE navpack_status config_read(const char *path, config_visitor visit, void *context,
                                    navpack_error *error);

#endif
