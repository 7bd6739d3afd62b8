#include "methods/adaptive/curvature.h"

#include <lapacke.h>
#include <math.h>

/* Added to each diagonal, as a share of its mean. */
static const double MOVE_DAMPING = 0.2;
static const double WEIGHT_DAMPING = 3;

static double mean_diagonal(rfb_matrix matrix)
{
    double sum = 0;
    for (size_t j = 0; j < matrix.rows; j++)
        sum += float_row(matrix, j)[j];
    return sum / (double)matrix.rows;
}

/* Takes a lower triangle, and leaves the whole inverse of the matrix scaled to a mean diagonal of 1. */
static bool invert(rfb_matrix matrix, double damping)
{
    double mean = mean_diagonal(matrix);
    if (!(mean > 0))
        return false;
    for (size_t j = 0; j < matrix.rows; j++) {
        for (size_t k = 0; k <= j; k++)
            float_row(matrix, j)[k] /= (float)mean;
        float_row(matrix, j)[j] += (float)damping;
    }
    int order = (int)matrix.rows;
    if (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', order, matrix.data, order) != 0 ||
        LAPACKE_spotri_work(LAPACK_COL_MAJOR, 'U', order, matrix.data, order) != 0)
        return false;
    for (size_t j = 0; j < matrix.rows; j++)
        for (size_t k = 0; k < j; k++)
            float_row(matrix, k)[j] = float_row(matrix, j)[k];
    return true;
}

bool curvature_invert(rfb_matrix gram, curvature *inverses)
{
    for (size_t j = 0; j < gram.rows / 2; j++) {
        float *cosines = float_row(gram, 2 * j), *sines = float_row(gram, 2 * j + 1);
        float *moves = float_row(inverses->of_moves, j), *weights = float_row(inverses->of_weights, j);
        cosines[2 * j + 1] = sines[2 * j];
        for (size_t k = 0; k <= j; k++) {
            float cc = cosines[2 * k], cs = cosines[2 * k + 1], sc = sines[2 * k], ss = sines[2 * k + 1];
            moves[k] = 2 * (cc * ss - cs * sc);
            weights[k] = cc * cc + cs * cs + sc * sc + ss * ss;
        }
    }
    inverses->typical_sine = sqrt(mean_diagonal(inverses->of_moves));
    return invert(inverses->of_moves, MOVE_DAMPING) && invert(inverses->of_weights, WEIGHT_DAMPING);
}
