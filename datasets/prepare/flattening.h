/* Finds columns whose deviation comes from a few wild cells, so that standard scaling would flatten all the others. */
#ifndef DATASETS_PREPARE_FLATTENING_H
#define DATASETS_PREPARE_FLATTENING_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_CODES = 3 };

/* Running sums for each of `count` columns. NaN is left out. */
typedef struct {
    size_t count;
    double *low, *high, *origin, *cells, *sums, *squares;
} column_moments;

column_moments column_moments_new(size_t count, const double *first_row);
void column_moments_add(column_moments *self, const double *row);
void column_moments_clear(column_moments *self);

typedef struct {
    double values[MOST_CODES]; /* the farthest first; several only if they repeat */
    size_t count;
    bool repeats; /* as a code for missing values does */
} wild_cells;

/* Judges a column by its moments over all rows, and by a sample of its cells, which it overwrites. */
bool column_is_flattened(const column_moments *moments, size_t column, double *sample, size_t count, wild_cells *wild);

#endif
