/* Principal axes of a sample of the training rows. */
#ifndef METHODS_ADAPTIVE_AXES_H
#define METHODS_ADAPTIVE_AXES_H

#include "methods/adaptive/rows.h"

/* Fills the float64 rows of `axes`, at most d, with orthonormal axes by falling variance. With fewer than d they are
 * approximate. */
rfb_status axes_find(const row_sample *rows, rfb_context *context, rfb_matrix axes, rfb_error *error);

/* Fills `basis`, which has fewer than d rows, with orthogonal directions whose projections keep any vector's squared
 * length on average: some principal axes, and then random directions, lengthened to stand for all the rest. */
rfb_status axes_sketch(const row_sample *rows, rfb_context *context, rfb_matrix basis, rfb_error *error);

/* The scratch memory that either takes. */
size_t axes_bytes(size_t count, size_t dim);

#endif
