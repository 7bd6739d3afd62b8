/* The sums over rows that ridge needs, streamed in blocks. */
#ifndef LEARNERS_RIDGE_MOMENTS_H
#define LEARNERS_RIDGE_MOMENTS_H

#include "measure/pass.h"

/* The float64 lower triangle of A'A for A = [Z, 1, Y - shift], so one product gives the features' Gram matrix, the
 * column sums, the row count and Z'Y. Z is the map's first `width` columns. `shift` has an entry for each column of
 * `targets`. The products are formed in `precision`, which is the map's or float64. Free it with buffer_free. */
rfb_matrix moments_of(const rfb_map *map, size_t width, rfb_view x, rfb_view targets, const double *shift,
                      rfb_precision precision);
void moments_add(rfb_matrix from, rfb_matrix to);
/* The scratch bytes that each thread fills, beyond a block of features, for sums of this size over `rows` rows. */
double moments_scratch(const sweep_pass *pass, size_t size, size_t rows);

#endif
