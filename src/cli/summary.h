/* Tells how a build went. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "build/builder.h"

/* To stderr. */
void summary_print_warnings(const summary *result);

/* To stdout. */
void summary_print(const summary *result, const char *out, int64_t batch_size, int64_t max_len);

#endif
