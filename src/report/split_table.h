/* The table of statistics by split, which the terminal and the HTML page both show. */
#ifndef REPORT_SPLIT_TABLE_H
#define REPORT_SPLIT_TABLE_H

#include "report/statistics.h"

enum { MAX_TABLE_COLUMNS = 7 };

typedef struct table_row {
    size_t count;
    char cells[MAX_TABLE_COLUMNS][LIMIT_SPLIT_NAME + 1];
} table_row;

/* Row 0 has the headings, and the last the totals. False past that. */
bool split_table_row(const pack_statistics *found, size_t number, table_row *out);

#endif
