/* Rows as a file gave them. They are kept in blocks, so that growing never copies and never doubles the memory. */
#ifndef DATASETS_READ_ROW_TABLE_H
#define DATASETS_READ_ROW_TABLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    size_t at;
    double value;
} raw_pair;

/* `width` doubles (NaN is a missing value), unsigned bytes, or pairs in rising order. Any other field is zero. */
typedef struct {
    const void *fields;
    size_t width;
    bool is_bytes, is_pairs;
} raw_row;

static inline size_t raw_row_size(raw_row row)
{
    return row.width * (row.is_pairs ? sizeof(raw_pair) : row.is_bytes ? 1 : sizeof(double));
}

static inline double raw_row_get(raw_row row, size_t at)
{
    const raw_pair *pairs = row.fields;
    for (size_t i = 0; row.is_pairs && i < row.width && pairs[i].at <= at; i++)
        if (pairs[i].at == at)
            return pairs[i].value;
    if (row.is_pairs || at >= row.width)
        return 0;
    return row.is_bytes ? ((const uint8_t *)row.fields)[at] : ((const double *)row.fields)[at];
}

/* Empty when zeroed. */
typedef struct {
    size_t rows, bytes;
    GArray *runs;
    GArray *blocks;
    size_t released_blocks;
    char *free_space;
    size_t free_bytes;
    bool has_doubles;
    uint8_t *narrowed;
} row_table;

/* Copies the row. False if the system has no memory for it. */
bool row_table_add(row_table *table, raw_row row);
raw_row row_table_get(const row_table *table, size_t row);
/* How many rows from this one on have its form and follow it in memory. */
size_t row_table_run_length(const row_table *table, size_t row);
/* Frees the blocks that hold only rows before this one. */
void row_table_release(row_table *table, size_t row);
void row_table_clear(row_table *table);

/* How many dense rows make one piece of work for a thread: a few huge pages. */
static inline size_t rows_per_piece(size_t dim)
{
    return (4 << 20) / (dim * sizeof(double)) + 1;
}

/* Says that `what` needs `needed` bytes or more, which is past the limit, and returns false. */
bool refuse_too_large(const char *what, double needed, size_t memory_limit, GError **error);

#endif
