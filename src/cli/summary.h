/* Tells at the terminal how a build went. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "build/options.h"
#include "build/summary.h"

/* Warnings go to stderr, and the rest to stdout unless the options say --quiet. */
void summary_print(const summary *result, const build_options *options);

void summary_print_warning(const char *warning);

#endif
