/* Cells whose mean is made by draws so rare that the seeds cannot estimate it. Such a cell keeps its mean over the
 * seeds that were run, but has no interval, ratio or rank, and takes no part in a slope or a D needed. */
#ifndef STATS_HEAVY_TAIL_H
#define STATS_HEAVY_TAIL_H

#include "results/results.h"

/* The reason in a clause, for captions and findings. */
#define HEAVY_TAIL_REASON "rare draws dominate the true mean, which may be far higher than these seeds show"

/* False for a cell without values in the column. */
bool cell_is_heavy_tailed(const result_cell *cell, column_id column);
/* Whether it has values, and they estimate its mean. */
bool cell_is_estimable(const result_cell *cell, column_id column);

#endif
