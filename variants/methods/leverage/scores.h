/* How useful each frequency of a pool is on the training rows. */
#ifndef METHODS_LEVERAGE_SCORES_H
#define METHODS_LEVERAGE_SCORES_H

#include "steps/sample.h"

/* Both add a positive score for each float64 row of `pool` to `scores`, from a uniform sample of `rows` rows. */

/* Ridge leverage scores. A NaN `lambda` is chosen to give the pool `effective_dimension`, or as near as its rank
 * allows. */
rfb_status ridge_scores(const rfb_problem *problem, rfb_context *context, rfb_view pool, size_t rows, double lambda,
                        double effective_dimension, double *scores, rfb_error *error);
/* Alignment with the targets. */
rfb_status surrogate_scores(const rfb_problem *problem, rfb_context *context, rfb_view pool, size_t rows,
                            double *scores, rfb_error *error);
/* The scratch memory that they take. */
size_t ridge_scores_bytes(const rfb_problem *problem, size_t rows);
size_t surrogate_scores_bytes(const rfb_problem *problem, size_t rows);

/* The sampled rows, whose features are made for a run of the pool at a time. */
typedef struct {
    const size_t *indices;
    rfb_matrix rows, angles, features;
} pool_sample;

enum { POOL_RUN = 256 };

/* Samples among the first `among` training rows. Returns false if scratch memory runs out. */
bool pool_sample_new(const rfb_problem *problem, rfb_context *context, size_t among, size_t rows, pool_sample *sample);
size_t pool_sample_bytes(const rfb_problem *problem, size_t rows);
/* Interleaved cosines and sines, unscaled, for up to POOL_RUN frequencies from `first` on. */
rfb_matrix pool_features(const pool_sample *sample, rfb_view pool, size_t first);
/* Adds the squares in each pair of columns to that pair's score. */
void add_pair_squares(rfb_view columns, double *scores);

#endif
