#include "learners/sketched_cg.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <rffbench/random.h>
#include <string.h>

static double group_target(double width)
{
    return fmax(4 * (width + 1), 512);
}

/* The weight that fills a group. A heavier row counts as one group, which leaves more groups for the light rows. Each
 * round lowers the quota, and none lets the number of full groups pass the target. */
static double group_quota(const double *weights, size_t count, double target)
{
    enum { ROUNDS = 8 };
    double quota = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double total = 0;
        for (size_t i = 0; i < count; i++)
            total += MIN(weights[i], quota);
        quota = total / target;
    }
    return quota;
}

/* Neighbouring rows are added with random signs, which leaves their Gram matrix right on average. */
static owned_matrix sketch_rows(const design_matrix *design, const double *weights)
{
    size_t rows = design->x.rows, chunk_rows = design_chunk_rows(design), count = 0;
    g_autofree double *factors = g_new0(double, rows);
    g_autofree size_t *groups = g_new0(size_t, rows);
    rfb_rng rng = rfb_rng_stream(0, 0, "sketch", "signs");
    double quota = group_quota(weights, rows, group_target((double)design->width)), room = 0;
    for (size_t i = 0; i < rows; i++) {
        if (i % chunk_rows == 0)
            room = 0;
        if (weights[i] == 0)
            continue;
        if (room <= 0) {
            count++;
            room = quota;
        }
        room -= weights[i];
        groups[i] = count - 1;
        factors[i] = rfb_rng_bits(&rng) & 1 ? sqrt(weights[i]) : -sqrt(weights[i]);
    }
    owned_matrix sketch = buffer_matrix(MAX(count, 1), design->width + 1, RFB_FLOAT64);
    design_sum_groups(design, factors, groups, sketch);
    return sketch;
}

bool sketch_factor(const design_matrix *design, const double *weights, double penalty, rfb_matrix factor)
{
    g_auto(owned_matrix) sketch = sketch_rows(design, weights);
    rfb_syrk(1, rfb_as_view(sketch), RFB_TRANSPOSED, 0, factor);
    /* A penalty below the rounding errors would not make the matrix positive definite. */
    double rounding = 16 * DBL_EPSILON * (double)factor.rows;
    for (size_t i = 0; i < factor.rows; i++) {
        double *diagonal = &rfb_matrix_row(factor, i)[i];
        *diagonal += rounding * *diagonal + (i < design->width || *diagonal == 0 ? penalty : 0);
    }
    return rfb_cholesky(factor);
}

void sketch_solve(rfb_view factor, double *vector)
{
    int order = (int)factor.rows, stride = (int)factor.stride;
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, order, factor.data, stride, vector, 1);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, order, factor.data, stride, vector, 1);
}

double sketch_bytes(double rows, double width)
{
    return 16 * rows + 8 * fmin(rows, group_target(width) + DESIGN_MOST_CHUNKS) * (width + 16);
}

double sketch_cost(double rows, double width)
{
    return DESIGN_READ_COST * rows * width + (fmin(rows, group_target(width)) + width / 2) * width * width;
}

cg_outcome conjugate_gradients(linear_system system, const double *right, double tolerance, size_t most_products,
                               double *solution)
{
    int size = (int)system.size;
    g_auto(owned_matrix) vectors = buffer_matrix(CG_VECTORS, system.size, RFB_FLOAT64);
    double *residual = rfb_matrix_row(vectors, 0), *preconditioned = rfb_matrix_row(vectors, 1);
    double *direction = rfb_matrix_row(vectors, 2), *product = rfb_matrix_row(vectors, 3);
    memset(solution, 0, system.size * sizeof *solution);
    cblas_dcopy(size, right, 1, residual, 1);
    system.precondition(system.context, residual, direction);
    double norm = cblas_ddot(size, residual, 1, direction, 1), goal = tolerance * tolerance * norm;

    cg_outcome outcome = {.converged = norm == 0};
    while (!outcome.converged && outcome.products < most_products) {
        system.multiply(system.context, direction, product);
        outcome.products++;
        double step = norm / cblas_ddot(size, direction, 1, product, 1), gain = step * norm;
        if (!(step > 0 && isfinite(gain)))
            break;
        cblas_daxpy(size, step, direction, 1, solution, 1);
        cblas_daxpy(size, -step, product, 1, residual, 1);
        outcome.energy += gain;
        system.precondition(system.context, residual, preconditioned);
        double next = cblas_ddot(size, residual, 1, preconditioned, 1);
        bool is_level = (double)outcome.products * gain <= outcome.energy;
        outcome.converged = next <= goal * (is_level ? 1 : DBL_EPSILON);
        cblas_dscal(size, next / norm, direction, 1);
        cblas_daxpy(size, 1, preconditioned, 1, direction, 1);
        norm = next;
    }
    return outcome;
}
