/* What the rows of a cell estimate, and when that says nothing about a variant.
 *
 * Intervals rest on replicates, which are independent values. Seeds on one split share its data, so with several splits
 * a replicate is a split's mean over its seeds. With one split it is a seed's value. */
#ifndef STATS_CELL_H
#define STATS_CELL_H

#include "results/results.h"
#include "stats/statistics.h"

bool column_is_kernel_error(column_id column);
/* Whether it is a distance from the exact kernel or its predictions, so that values at two sigmas do not compare. */
bool column_needs_one_sigma(column_id column);
/* A signed column is compared by differences instead of ratios, and has no slope or log axis. */
bool column_is_signed(column_id column);
/* The value, negated if higher is better. So the lowest loss is always the best, and a loss's loss is the value. */
double column_loss(column_id column, double value);

bool cell_has_values(const result_cell *cell, column_id column);
bool cell_has_status(const result_cell *cell, row_status status);
bool cell_is_float32(const result_cell *cell);
bool cell_has_several_splits(const result_cell *cell);
/* The number of replicates behind its estimate, and whether they are splits. */
size_t cell_replicates(const result_cell *cell, column_id column, bool *are_splits);
/* The mean of a heavy-tailed cell has no interval. */
estimate cell_estimate(const result_cell *cell, column_id column);
double cell_mean(const result_cell *cell, column_id column);

/* Uses only the splits where both have values, in pairs if there are several. On one split, two cells of one variant
 * share their draws, so they are paired if they have the same seeds. The cells may come from different runs. */
contrast cell_contrast(const result_cell *a, const result_cell *b, column_id column);

/* The geometric mean of the ratios of a[i] to b[i], where each pair is on a data set of its own. The interval covers
 * the seeds and splits of these data sets, and not the choice of data sets. */
interval cells_geometric_ratio(const result_cell *const *a, const result_cell *const *b, size_t count,
                               column_id column);

/* The log-log slope of the mean in D, over cells that differ only in D. It uses the estimable cells, and the
 * replicates that all of those have: `widths` and `replicates` count them. */
interval cells_slope(const result_cell *const *cells, size_t count, column_id column, size_t *widths,
                     size_t *replicates);

/* The reason in a clause, for captions and findings. */
#define HEAVY_TAIL_REASON "rare draws dominate the true mean, which may be far higher than these seeds show"

/* Whether draws too rare for the seeds to estimate make the cell's mean. Such a cell keeps its mean over the seeds that
 * were run, but has no interval, ratio or rank, and takes no part in a slope or a D needed. False without values. */
bool cell_is_heavy_tailed(const result_cell *cell, column_id column);
/* Whether it has values, and they estimate its mean. */
bool cell_is_estimable(const result_cell *cell, column_id column);

/* "nearly the identity" or "nearly constant", from the means of kernel_off_diagonal and kernel_variation. NULL for any
 * other matrix, and for NaN. */
const char *trivial_kernel(double off_diagonal, double variation);

/* The size up to which the column's error is put down to rounding; NaN if it has no floor. A NaN `kernel_rms`
 * counts as 1. */
double rounding_floor(column_id column, bool in_float32, double kernel_rms);

/* The rounding floor for the cell's precision and kernel, or NaN; and whether its mean is within it. */
double cell_floor(const result_cell *cell, column_id column);
bool cell_is_at_floor(const result_cell *cell, column_id column);
/* Whether two cells are both within the lower of their floors, where rounding decides their order. */
bool cells_tie_at_floor(const result_cell *a, const result_cell *b, column_id column);

#endif
