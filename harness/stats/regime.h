/* When a kernel error says nothing about a variant: the kernel matrix is trivial, or the error is mere rounding. */
#ifndef STATS_REGIME_H
#define STATS_REGIME_H

#include "metrics/metric_id.h"

bool column_is_kernel_error(column_id column);

/* "nearly the identity" or "nearly constant", from the means of kernel_off_diagonal and kernel_variation. NULL for any
 * other matrix, and for NaN. */
const char *trivial_kernel(double off_diagonal, double variation);

/* The size up to which the column's error is put down to rounding; NaN unless it is a kernel error. A NaN `kernel_rms`
 * counts as 1. */
double rounding_floor(column_id column, bool in_float32, double kernel_rms);

#endif
