/* The independent units behind a cell's statistics. Seeds on one split share its rows, so with several splits the
 * unit is a split's mean over its seeds. With one split it is a seed. */
#ifndef STATS_UNITS_H
#define STATS_UNITS_H

#include "results/results.h"
#include "stats/statistics.h"

bool cell_has_values(const result_cell *cell, column_id column);
bool cell_has_several_splits(const result_cell *cell);
/* The number of units behind its estimate, and whether they are splits. */
size_t cell_units(const result_cell *cell, column_id column, bool *are_splits);
/* The mean of a heavy-tailed cell has no interval. */
estimate cell_estimate(const result_cell *cell, column_id column);

/* Uses only the splits where both have values, in pairs if there are several. On one split, two cells of one variant
 * share their draws, so they are paired if they have the same seeds. The cells may come from different runs. */
contrast cell_contrast(const result_cell *a, const result_cell *b, column_id column);

/* The log-log slope of the mean in D, over cells that differ only in D. It uses the estimable cells, and the
 * units that all of those have: `widths` and `units` count them. */
interval cells_slope(const result_cell *const *cells, size_t count, column_id column, size_t *widths, size_t *units);

#endif
