/* Preconditioners for the descent: the damped inverses of two m x m Gauss-Newton matrices, in float32.
 * Over pairs of rows, they average sin(w_j.Delta) sin(w_k.Delta) for the moves, and the same with cosines for the
 * weights. Both follow from the features' Gram matrix, with no loop over pairs. */
#ifndef METHODS_ADAPTIVE_CURVATURE_H
#define METHODS_ADAPTIVE_CURVATURE_H

#include "methods/adaptive/batch.h"

typedef struct {
    rfb_matrix of_moves, of_weights;
    double typical_sine; /* the root mean square of sin(w.Delta) */
} curvature;

/* From the lower triangle of Z'Z / rows, for unscaled cosines and sines. Returns false if the rows do not differ. */
bool curvature_invert(rfb_matrix gram, curvature *inverses);

#endif
