/* What `navpack info` and `navpack verify` say of a feature table. */
#ifndef REPORT_FEATURE_REPORT_H
#define REPORT_FEATURE_REPORT_H

#include "pack/feature_table.h"

/* These append the table's description, as one JSON object or as lines of text. */
void feature_report_json(const navpack_features *table, buffer *out);
void feature_report_text(const navpack_features *table, buffer *out);

/* Reads every row. Appends a line for each damaged one, and sets `*damaged` to their number. */
MUST_USE navpack_status feature_report_damage(navpack_features *table, buffer *out, size_t *damaged,
                                              navpack_error *error);

#endif
