/* Surrogate leverage scores (Liu, Huang, Chen, Yang and Suykens, 2020): |y'z|^2 for a frequency's features z, which
 * needs no inverse. The targets y are centred, since the intercept takes their mean. */
#include "methods/leverage/scores.h"

#include <rffbench/linalg.h>

/* An alignment can be nearly 0 by chance, and would then get an enormous weight. Every score gains this share of the
 * mean, which bounds the weights. */
static const double FLOOR = 0.1;

size_t surrogate_scores_bytes(const rfb_problem *problem, size_t rows)
{
    return pool_sample_bytes(problem, rows) + problem->targets.cols * (rows + 2 * POOL_RUN) * sizeof(double);
}

/* One target a row. */
static void gather_centred(rfb_view targets, const size_t *indices, rfb_matrix out)
{
    for (size_t target = 0; target < out.rows; target++) {
        double *values = rfb_matrix_row(out, target), mean = 0;
        for (size_t i = 0; i < out.cols; i++) {
            values[i] = rfb_view_row(targets, indices[i])[target];
            mean += values[i];
        }
        for (size_t i = 0; i < out.cols; i++)
            values[i] -= mean / (double)out.cols;
    }
}

rfb_status surrogate_scores(const rfb_problem *problem, rfb_context *context, rfb_view pool, size_t rows,
                            double *scores, rfb_error *error)
{
    pool_sample sample;
    rfb_matrix targets = rfb_scratch_matrix(context, problem->targets.cols, rows);
    rfb_matrix products = rfb_scratch_matrix(context, problem->targets.cols, 2 * POOL_RUN);
    if (!targets.data || !products.data || !pool_sample_new(problem, context, problem->targets.rows, rows, &sample))
        return rfb_out_of_memory(error);
    gather_centred(problem->targets, sample.indices, targets);

    for (size_t first = 0; first < pool.rows; first += POOL_RUN) {
        rfb_view features = rfb_as_view(pool_features(&sample, pool, first));
        products.cols = features.cols;
        rfb_gemm(1, rfb_as_view(targets), RFB_PLAIN, features, RFB_PLAIN, 0, products);
        add_pair_squares(rfb_as_view(products), scores + first);
    }

    double mean = 0;
    for (size_t j = 0; j < pool.rows; j++)
        mean += scores[j] / (double)pool.rows;
    for (size_t j = 0; j < pool.rows; j++)
        scores[j] += mean > 0 ? FLOOR * mean : 1;
    return RFB_OK;
}
