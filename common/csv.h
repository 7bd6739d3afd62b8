/* The CSV files of a run folder. They are written so that they read back exactly, in any locale, and stay text in a
 * spreadsheet. They are read a row at a time, and by column name. */
#ifndef COMMON_CSV_H
#define COMMON_CSV_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Quotes where needed. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
void csv_append_text(GString *out, const char *text);
/* Undoes that apostrophe in a parsed field: a pointer into `field`. */
const char *csv_original_text(const char *field);
/* The shortest digits that read back exactly. NaN is an empty field. */
void csv_append_number(GString *out, double value);

typedef struct {
    const char *file;
    size_t line;              /* where the row starts */
    const char *const *names; /* the columns asked for */
    const char **fields;      /* in the order of `names`: valid UTF-8, and empty for an absent column */
} csv_row;

typedef bool (*csv_visitor)(const csv_row *row, void *context, GError **error);

/* Visits each row after the header. Of the `count` names, the first `required` must be in the header. Other columns
 * are passed over. `file` names the bytes in errors. */
bool csv_scan(const char *bytes, size_t length, const char *file, const char *const *names, size_t count,
              size_t required, csv_visitor visit, void *context, GError **error);

/* An empty field gives NaN. */
bool csv_row_number(const csv_row *row, size_t column, double *value, GError **error);
bool csv_row_whole(const csv_row *row, size_t column, uint64_t *value, GError **error);
/* 1 for true, 0 for false, and NaN for an empty field. */
bool csv_row_flag(const csv_row *row, size_t column, double *value, GError **error);
/* Sets an error that names the file, line and column, and what was `expected` there. Returns false. */
bool csv_row_refuse(const csv_row *row, size_t column, const char *expected, GError **error);

#endif
