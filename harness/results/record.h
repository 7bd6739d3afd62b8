/* What measuring one cell gives. */
#ifndef RESULTS_RECORD_H
#define RESULTS_RECORD_H

#include "metrics/metric_id.h"

#include <glib.h>

typedef enum { CELL_OK, CELL_SKIPPED, CELL_FAILED } cell_status;

/* Small arrays that are reduced across seeds into side tables. Each stands alone, without its stage. */
typedef enum { ARRAY_PROFILE, ARRAY_GRAM, ARRAY_COUNT } array_id;

typedef struct {
    cell_status status;
    char *reason;                /* NULL when ok */
    double values[COLUMN_COUNT]; /* NaN where a column does not apply, or its metric failed */
    double *arrays[ARRAY_COUNT]; /* from g_malloc, or NULL */
    size_t array_lengths[ARRAY_COUNT];
} cell_record;

/* Makes an ok record with no values. */
void cell_record_init(cell_record *record);
/* Frees what the record holds, and leaves it as cell_record_init does. */
void cell_record_clear(cell_record *record);
/* Drops the values, and keeps the first reason if called twice. */
void cell_record_fail(cell_record *record, const char *reason);

/* Moves into `record` what some other metrics gave for the same cell, and clears `part`. If that failed, the record
 * fails too and gains its reason, but keeps its own values. */
void cell_record_merge(cell_record *record, cell_record *part);

/* Records as bytes, exactly, for journals and worker processes. Decoding initialises the records, and returns false
 * unless the bytes are `count` whole records. */
void cell_records_encode(const cell_record *records, size_t count, GByteArray *out);
bool cell_records_decode(const guint8 *bytes, size_t length, cell_record *records, size_t count);
/* The length of the encoded record that `bytes` starts with, or 0 if it is cut short or malformed. */
size_t cell_record_length(const guint8 *bytes, size_t length);
/* These take bytes that are known to hold a record. Reading initialises it. */
cell_status cell_record_status(const guint8 *bytes);
/* Whether any metric gave a value, as some may in a failed record. */
bool cell_record_has_values(const guint8 *bytes);
void cell_record_read(const guint8 *bytes, cell_record *record);

#endif
