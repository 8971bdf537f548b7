/* Notices what a record holds that was probably meant for the pack, but that is not read. */
#ifndef SOURCE_RECORDS_UNREAD_H
#define SOURCE_RECORDS_UNREAD_H

#include "source/source.h"

/* What was taken from a record. */
typedef struct record_reading {
    bool has_map, has_layers, has_arrays;
    const point *goal; /* the path's last point, as it was written; NULL without a path */
} record_reading;

/* Each of these appends its warnings to `notes`, as a sample has them. */

void unread_note_keys(const value *entry, const record_reading *taken, buffer *notes);

/* For a record with no "split", whose file is named as held-out data but gives another split. */
void unread_note_file_name(const source_file *file, buffer *notes);

void unread_note(buffer *notes, const char *format, ...) PRINTF_LIKE(2);

#endif
