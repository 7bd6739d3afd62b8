/* The fixed columns of results.csv, which come before those of the metrics, for both its writer and its reader. */
#ifndef RESULTS_SCHEMA_H
#define RESULTS_SCHEMA_H

#include "results/results.h"

#define RESULTS_NAME "results.csv"

/* The first are those of key_id. Side tables have the first KEY_FIELD_COUNT too. */
typedef enum {
    FIELD_WIDTH = KEY_COUNT,
    FIELD_SPLIT,
    KEY_FIELD_COUNT,
    FIELD_SEED = KEY_FIELD_COUNT,
    FIELD_STATUS,
    REQUIRED_FIELD_COUNT,
    FIELD_REASON = REQUIRED_FIELD_COUNT,
    FIELD_TASK,
    FIELD_TARGET,
    FIELD_SIGMA,
    FIELD_TRAIN,
    FIELD_TEST,
    FIELD_EVAL,
    FIELD_DIM,
    FIELD_IN_SAMPLE,
    FIXED_FIELD_COUNT
} fixed_field;

/* Runs of columns, in the file's order. They change at different rates, so a writer can keep the text of each. */
typedef enum { PART_KEY, PART_SEED, PART_STAGE, PART_OUTCOME, PART_COUNT } schema_part;

/* Both end each field with a comma. */
void schema_append_names(GString *out, schema_part part);
void schema_append_fields(GString *out, schema_part part, const result_row *row);

/* Writes the names of the first `count` fields, for csv_scan. */
void schema_list_names(const char **names, size_t count);
/* Reads those fields. `result` holds the previous row, or zeros. */
bool schema_read_fields(const csv_row *row, size_t count, result_row *result, GError **error);

#endif
