/* Column statistics and scaling, on dense float64 rows. */
#ifndef DATASETS_PREPARE_SCALING_H
#define DATASETS_PREPARE_SCALING_H

#include "datasets/sources/spec.h"

/* The mean of each column, leaving NaN out; 0 where nothing else is there. */
void scaling_find_fills(rfb_view x, double *fills);
void scaling_fill(rfb_matrix x, const double *fills);

/* A constant column gets an infinite divisor, so that it becomes 0 in any row, unless it shares the divisor of others.
 * False if the values are so far apart that their differences overflow. */
bool scaling_fit(scaling_rule rule, rfb_view x, double *offset, double *divisor);

#endif
