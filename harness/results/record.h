/* The measured values of one row, in memory or as bytes. */
#ifndef RESULTS_RECORD_H
#define RESULTS_RECORD_H

#include "results/column.h"

#include <glib.h>

typedef enum { ROW_OK, ROW_SKIPPED, ROW_FAILED } row_status;

/* What a record knows a column or an array by. It follows from the name alone, so it is the same in every build. */
typedef guint16 record_tag;
record_tag record_tag_of(const char *name);
/* Call once for each name that records will hold, at start-up. Aborts if an earlier name has the same tag. */
void record_reserve_tag(const char *name);

typedef struct __attribute__((packed)) {
    record_tag tag;
    double number;
} record_value;

/* A few numbers that are reduced across seeds into a side table. They stand alone, without their stage. */
typedef struct {
    record_tag tag;
    size_t length;
    double *numbers;
} record_array;

typedef struct {
    row_status status;
    char *reason;         /* when ok, NULL or why some columns are empty */
    record_value *values; /* none for a column that does not apply, or whose metric failed */
    record_array *arrays;
    size_t value_count, array_count;
} row_record;

/* Makes an ok record with no values. */
void record_init(row_record *record);
/* Frees what the record holds, and leaves it as record_init does. */
void record_clear(row_record *record);
/* Drops the values, and keeps the first reason if called twice. */
void record_fail(row_record *record, const char *reason);

/* `column` is the name of one that a metric declares. NaN stands for no value. */
void record_set(row_record *record, const char *column, double number);
double record_get(const row_record *record, const char *column);
/* Fills `numbers`, which has an entry for each column_id. */
void record_get_all(const row_record *record, double *numbers);
/* Returns room for the caller to fill. `name` is the side table's file name. */
double *record_add_array(row_record *record, const char *name, size_t length);
/* NULL if the record has none. */
const record_array *record_find_array(const row_record *record, const char *name);

/* Moves into `record` what some other metrics gave for the same row, and clears `part`. If that failed, the record
 * fails too, but keeps its own values. It gains any reason that `part` has. */
void record_merge(row_record *record, row_record *part);

/* Records as bytes, exactly, for journals and worker processes. Decoding initialises the records, and returns false
 * unless the bytes are `count` whole records. */
void records_encode(const row_record *records, size_t count, GByteArray *out);
bool records_decode(const guint8 *bytes, size_t length, row_record *records, size_t count);
/* The length of the encoded record that `bytes` starts with, or 0 if it is cut short or malformed. */
size_t record_length(const guint8 *bytes, size_t length);
bool records_are_whole(const guint8 *bytes, size_t length, size_t count);
/* These take bytes that are known to hold a record. Reading initialises it. */
row_status record_status(const guint8 *bytes);
/* Whether any metric gave a value, as some may in a failed record. */
bool record_has_values(const guint8 *bytes);
void record_read(const guint8 *bytes, row_record *record);
/* If both records are ok, without arrays and of the same columns, appends the first's numbers alone, as doubles. */
bool record_abridge(const guint8 *bytes, const guint8 *model, GByteArray *out);

#endif
