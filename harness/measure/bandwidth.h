/* A kernel's sigma, from the config or from the training rows. */
#ifndef MEASURE_BANDWIDTH_H
#define MEASURE_BANDWIDTH_H

#include "config/config.h"

/* `rows` come in a random order. The result includes `sigma_factor`, and may be 0 where the rows are identical.
 * `sigma: knn` searches all rows, unless `*neighbour_distance` is positive, and leaves there what it found. */
double bandwidth_resolve(const kernel_choice *kernel, const rfb_rows *rows, double *neighbour_distance);

#endif
