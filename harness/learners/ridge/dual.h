/* Ridge with an unknown for each training row, from the rows' kernel matrix. */
#ifndef LEARNERS_RIDGE_DUAL_H
#define LEARNERS_RIDGE_DUAL_H

#include "learners/ridge/ridge.h"

/* Destroys the lower triangle of `kernel`, which belongs to the first rows of `targets`. Each lambda gets an entry of
 * `solved`, and each lambda and column of `targets` a row of `duals` and an intercept: a score is that intercept plus
 * the duals times the kernel's values. */
void dual_solve(rfb_matrix kernel, rfb_view targets, const ridge_options *options, rfb_matrix duals, double *intercepts,
                bool *solved);

#endif
