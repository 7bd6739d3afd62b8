/* Fits frequencies and their weights to the exact kernel, by stochastic descent on batches of training rows. */
#ifndef METHODS_ADAPTIVE_DESCENT_H
#define METHODS_ADAPTIVE_DESCENT_H

#include "methods/adaptive/rows.h"

typedef struct {
    const row_sample *rows;
    size_t steps;
    bool move;      /* the frequencies as well as their weights */
    rfb_view rival; /* other frequencies to start from if their error is lower, or NULL data */
} descent_plan;

/* Improves float64 `frequencies` and `weights`, the latter 1 each at first. It keeps the start unless the
 * error falls on the held rows, and so also when those are too few to tell. */
rfb_status descent_run(const rfb_problem *problem, rfb_context *context, const descent_plan *plan,
                       rfb_matrix frequencies, double *weights, rfb_error *error);
size_t descent_bytes(size_t count, size_t dim);

#endif
