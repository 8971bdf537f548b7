/* Warnings about a corpus that packed without error, but probably not as its user meant. */
#ifndef BUILD_WARNINGS_H
#define BUILD_WARNINGS_H

#include "build/corpus_scan.h"

/* Warns of whatever suggests a mistake in the options. */
void warn_of_mistakes(const corpus_scan *found, build_run *run);

#endif
