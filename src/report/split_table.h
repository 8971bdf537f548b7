/* The table of statistics by split, which the terminal and the HTML page both show. */
#ifndef REPORT_SPLIT_TABLE_H
#define REPORT_SPLIT_TABLE_H

#include "report/statistics.h"

enum { MAX_TABLE_COLUMNS = 7 };

typedef struct table_row {
    size_t count;
    char cells[MAX_TABLE_COLUMNS][LIMIT_SPLIT_NAME + 1];
} table_row;

/* Formats row `number` of the table. Row 0 has the headings, and the last row has the totals.
 * Returns false if `number` is past the last row. */
bool split_table_row(const pack_statistics *stats, size_t number, table_row *out);

#endif
