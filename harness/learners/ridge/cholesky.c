#include "learners/ridge/solvers.h"

#include <lapacke.h>
#include <rffbench/linalg.h>

bool cholesky_solve(rfb_matrix a, double shift, rfb_matrix vectors)
{
    for (size_t i = 0; i < a.rows; i++)
        rfb_matrix_row(a, i)[i] += shift;
    if (!rfb_cholesky(a))
        return false;
    /* LAPACK sees a row-major lower triangle as a column-major upper one. */
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', (int)a.rows, (int)vectors.rows, a.data, (int)a.stride, vectors.data,
                        (int)vectors.stride);
    return rfb_all_finite(rfb_as_view(vectors));
}
