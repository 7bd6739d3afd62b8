/* Writing CSV that reads back exactly, in any locale, and stays text in a spreadsheet. */
#ifndef COMMON_CSV_H
#define COMMON_CSV_H

#include <glib.h>

/* Quotes where needed. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
void csv_append_text(GString *out, const char *text);
/* Undoes that apostrophe in a parsed field: a pointer into `field`. */
const char *csv_original_text(const char *field);
/* The shortest digits that read back exactly. NaN is an empty field. */
void csv_append_number(GString *out, double value);
void csv_append_integer(GString *out, guint64 value);

#endif
