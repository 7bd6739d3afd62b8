/* The ends of a symmetric matrix's spectrum. */
#ifndef METRICS_LANCZOS_H
#define METRICS_LANCZOS_H

#include <rffbench/matrix.h>

/* The doubles of workspace that a matrix needs, for each of its rows. */
enum { LANCZOS_WORK_PER_ROW = 256 };

typedef struct {
    double least, greatest;
} spectrum_ends;

/* Both read the lower triangle of a finite float64 matrix, and may overwrite it. The results are within 1e-8 of the
 * matrix's norm, or NaN if LAPACK fails. */
spectrum_ends symmetric_spectrum_ends(rfb_matrix matrix);
double symmetric_norm(rfb_matrix matrix);
/* Of either, in the unit of rfb_cost, where the ends are well separated. */
double spectrum_ends_cost(size_t side);

#endif
