/* Lanczos finds a well separated end in a few dozen products. An end inside a cluster, or a small matrix, goes to
 * LAPACK instead. */
#include "metrics/lanczos.h"

#include "common/buffer.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <rffbench/random.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_STEPS = 160, STEPS_BETWEEN_CHECKS = 8, MIN_STEPS = 24, LARGEST_DIRECT = 96, LARGEST_ONE_STAGE = 1000 };
static const double tolerance = 1e-8;

typedef struct {
    owned_matrix basis; /* one vector per row */
    double diagonal[MAX_STEPS], beside[MAX_STEPS];
    int steps;
} lanczos;

/* An eigenvalue of the matrix lies within `residual` of `value`. */
typedef struct {
    double value, residual;
} ritz_value;

/* Full reorthogonalisation, twice, keeps the basis orthonormal to rounding. */
static void lanczos_step(lanczos *run, rfb_matrix matrix)
{
    int n = (int)matrix.rows, step = run->steps++;
    double *current = rfb_matrix_row(run->basis, (size_t)step), *next = current + n, overlaps[MAX_STEPS];
    cblas_dsymv(CblasRowMajor, CblasLower, n, 1, matrix.data, (int)matrix.stride, current, 1, 0, next, 1);
    run->diagonal[step] = cblas_ddot(n, current, 1, next, 1);
    for (int round = 0; round < 2; round++) {
        cblas_dgemv(CblasRowMajor, CblasNoTrans, run->steps, n, 1, run->basis.data, n, next, 1, 0, overlaps, 1);
        cblas_dgemv(CblasRowMajor, CblasTrans, run->steps, n, -1, run->basis.data, n, overlaps, 1, 1, next, 1);
    }
    run->beside[step] = cblas_dnrm2(n, next, 1);
    if (run->beside[step] > 0)
        cblas_dscal(n, 1 / run->beside[step], next, 1);
}

/* `rank` counts from 1, upwards. */
static ritz_value ritz_at(const lanczos *run, int rank)
{
    double diagonal[MAX_STEPS], beside[MAX_STEPS], values[MAX_STEPS], vector[MAX_STEPS];
    lapack_int found, failures[MAX_STEPS];
    int steps = run->steps;
    memcpy(diagonal, run->diagonal, sizeof diagonal);
    memcpy(beside, run->beside, sizeof beside);
    if (LAPACKE_dstevx(LAPACK_COL_MAJOR, 'V', 'I', steps, diagonal, beside, 0, 0, rank, rank, 0, &found, values, vector,
                       steps, failures) != 0)
        return (ritz_value){NAN, NAN};
    return (ritz_value){values[0], fabs(run->beside[steps - 1] * vector[steps - 1])};
}

/* For the norm alone, an end that is far smaller than the other need not settle. */
static bool has_settled(ritz_value end, double norm, bool norm_only)
{
    return end.residual <= tolerance * norm || (norm_only && fabs(end.value) + end.residual < norm / 2);
}

static bool lanczos_ends(rfb_matrix matrix, bool norm_only, spectrum_ends *ends)
{
    int n = (int)matrix.rows, most = MIN(MAX_STEPS, n / 2);
    g_auto(owned_matrix) basis = owned_matrix_new((size_t)most + 1, matrix.rows);
    lanczos run = {.basis = basis};
    rfb_rng rng = rfb_rng_stream(0, 0, "lanczos", "start");
    for (int i = 0; i < n; i++)
        rfb_matrix_row(basis, 0)[i] = rfb_rng_normal(&rng);
    cblas_dscal(n, 1 / cblas_dnrm2(n, basis.data, 1), basis.data, 1);

    for (double scale = 0; run.steps < most;) {
        lanczos_step(&run, matrix);
        double beside = run.beside[run.steps - 1];
        scale = fmax(scale, fmax(beside, fabs(run.diagonal[run.steps - 1])));
        /* A random start meets every eigenspace, so an invariant subspace holds both ends. */
        bool exhausted = beside <= 1e-13 * scale;
        if (!exhausted && (run.steps < MIN_STEPS || run.steps % STEPS_BETWEEN_CHECKS != 0))
            continue;
        ritz_value least = ritz_at(&run, 1), greatest = ritz_at(&run, run.steps);
        double norm = fmax(fabs(least.value), fabs(greatest.value));
        *ends = (spectrum_ends){least.value, greatest.value};
        if (has_settled(least, norm, norm_only) && has_settled(greatest, norm, norm_only))
            return true;
        if (exhausted)
            break;
    }
    return false;
}

static spectrum_ends find_ends(rfb_matrix matrix, bool norm_only)
{
    spectrum_ends ends;
    if (matrix.rows > LARGEST_DIRECT && lanczos_ends(matrix, norm_only, &ends))
        return ends;
    g_autofree double *values = g_new(double, matrix.rows);
    /* Going by way of a band matrix spares half the work from waiting on memory. */
    if ((matrix.rows > LARGEST_ONE_STAGE ? LAPACKE_dsyev_2stage : LAPACKE_dsyev)(
            LAPACK_COL_MAJOR, 'N', 'U', (int)matrix.rows, matrix.data, (int)matrix.stride, values) != 0)
        return (spectrum_ends){NAN, NAN};
    return (spectrum_ends){values[0], values[matrix.rows - 1]};
}

spectrum_ends symmetric_spectrum_ends(rfb_matrix matrix)
{
    return find_ends(matrix, false);
}

double symmetric_norm(rfb_matrix matrix)
{
    spectrum_ends ends = find_ends(matrix, true);
    return fmax(fabs(ends.least), fabs(ends.greatest));
}

double spectrum_ends_cost(size_t side)
{
    /* A product with a vector waits on memory, so each entry costs far more than its two flops. */
    const double steps = 40, entry = 15;
    return steps * entry * (double)side * (double)side;
}
