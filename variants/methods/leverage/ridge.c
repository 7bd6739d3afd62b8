/* The diagonal of Z'Z (Z'Z + n lambda I)^-1, computed as that of Z'(ZZ' + n lambda I)^-1 Z, since the sample has
 * fewer rows than the pool has columns. Scores are left multiplied by the pool's size. */
#include "methods/leverage/scores.h"
#include "steps/symmetric.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { BISECTIONS = 40 };

/* As a share of the trace. Below this, rounding would decide the scores. */
static const double LEAST_PENALTY = 1e-12;

size_t ridge_scores_bytes(const rfb_problem *problem, size_t rows)
{
    return pool_sample_bytes(problem, rows) + rows * (2 * rows + 1) * sizeof(double) +
           symmetric_eigen_bytes(rows, false);
}

static double penalty_for(const double *eigenvalues, size_t count, double effective_dimension)
{
    /* The trace is `count`, so at `high` the dimension is at most the target. */
    double low = LEAST_PENALTY * (double)count, high = (double)count / effective_dimension;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = sqrt(low * high), dimension = 0;
        for (size_t i = 0; i < count; i++)
            dimension += eigenvalues[i] / (eigenvalues[i] + middle);
        *(dimension > effective_dimension ? &low : &high) = middle;
    }
    return high;
}

static rfb_status choose_penalty(rfb_context *context, rfb_view gram, double effective_dimension, double *penalty,
                                 rfb_error *error)
{
    rfb_matrix copy = rfb_scratch_matrix(context, gram.rows, gram.rows);
    double *eigenvalues = rfb_scratch(context, gram.rows, sizeof *eigenvalues);
    void *work = rfb_scratch(context, symmetric_eigen_bytes(gram.rows, false), 1);
    if (!copy.data || !eigenvalues || !work)
        return rfb_out_of_memory(error);
    rfb_copy_scaled(gram, 1, copy);
    if (!symmetric_eigen(copy, false, eigenvalues, work))
        return rfb_fail(error, RFB_FAILED, "the eigenvalues of the pool's Gram matrix did not converge");
    *penalty = penalty_for(eigenvalues, gram.rows, effective_dimension);
    return RFB_OK;
}

rfb_status ridge_scores(const rfb_problem *problem, rfb_context *context, rfb_view pool, size_t rows, double lambda,
                        double effective_dimension, double *scores, rfb_error *error)
{
    pool_sample sample;
    rfb_matrix gram = rfb_scratch_matrix(context, rows, rows);
    if (!gram.data || !pool_sample_new(problem, context, problem->train.raw.rows, rows, &sample))
        return rfb_out_of_memory(error);
    for (size_t first = 0; first < pool.rows; first += POOL_RUN)
        rfb_syrk(1 / (double)pool.rows, rfb_as_view(pool_features(&sample, pool, first)), RFB_PLAIN, 1, gram);

    double penalty = (double)rows * fmax(lambda, LEAST_PENALTY);
    if (isnan(lambda)) {
        rfb_status status = choose_penalty(context, rfb_as_view(gram), effective_dimension, &penalty, error);
        if (status != RFB_OK)
            return status;
    }
    for (size_t i = 0; i < rows; i++)
        rfb_matrix_row(gram, i)[i] += penalty;
    if (!symmetric_inverse_factor(gram))
        return rfb_fail(error, RFB_FAILED, "the pool's Gram matrix could not be factored");

    for (size_t first = 0; first < pool.rows; first += POOL_RUN) {
        rfb_matrix features = pool_features(&sample, pool, first);
        cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)rows, (int)features.cols, 1,
                    gram.data, (int)gram.stride, features.data, (int)features.stride);
        add_pair_squares(rfb_as_view(features), scores + first);
    }
    return RFB_OK;
}
