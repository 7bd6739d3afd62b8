/* From rows as their file gave them to dense features. */
#ifndef DATASETS_PREPARE_FEATURES_H
#define DATASETS_PREPARE_FEATURES_H

#include "datasets/read/layout.h"
#include "datasets/read/row_table.h"

/* Where one file keeps a column of the layout. */
typedef struct {
    size_t position; /* or NO_COLUMN */
    size_t *ranks;   /* for text: the place among the layout's levels of each of the file's codes, or NO_COLUMN */
} column_source;

typedef struct row_plan row_plan;

/* Takes over the ranks of `sources`, which has an entry for each column; NULL if the file has the layout's own order
 * and only numbers. */
row_plan *row_plan_new(const column_layout *layout, column_source *sources);
/* Writes layout_dim features. A missing field gives NaN in each of its features. */
void row_plan_apply(const row_plan *plan, raw_row row, double *features);
void row_plan_free(row_plan *plan);

/* The features of distinct `rows`, or of the first `count` if that is NULL. NULL without memory; released with free. */
double *gather_rows(const row_table *table, const row_plan *plan, const size_t *rows, size_t count, size_t dim);
/* The same, while it frees all of the table's rows. */
double *gather_last_rows(row_table *table, const row_plan *plan, const size_t *rows, size_t count, size_t dim);

#endif
