/* Warns of data in a record that was probably intended for the pack, but that navpack does not
 * read. */
#ifndef SOURCE_RECORDS_UNREAD_H
#define SOURCE_RECORDS_UNREAD_H

#include "source/source.h"

/* What navpack did read from a record. */
typedef struct record_reading {
    bool has_map, has_layers, has_arrays;
    const point *goal; /* the path's last point, as it was written; NULL without a path */
} record_reading;

/* Each of these functions appends its warnings to `notes`, which becomes the sample's `notes`. */

/* Warns of keys that seem to hold a map, a goal, layers or arrays, but that were ignored. */
void unread_note_keys(const value *entry, const record_reading *taken, string_list *notes);

/* Call this for a record that has no "split". Warns if its file is named like validation or test
 * data, but its records go to another kind of split. */
void unread_note_file_name(const source_file *file, string_list *notes);

void unread_note(string_list *notes, const char *format, ...) PRINTF_LIKE(2);

#endif
