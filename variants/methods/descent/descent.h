/* What the variants that fit frequencies by stochastic descent share: a sample of rows, and steps with momentum. */
#ifndef METHODS_DESCENT_DESCENT_H
#define METHODS_DESCENT_DESCENT_H

#include <rffbench/rffbench.h>

enum { MOST_SAMPLED = 16768 };

typedef struct {
    const rfb_rows *train;
    const size_t *held, *fitted; /* two uniform samples of training rows; `fitted` follows `held` in one array */
    size_t held_count, fitted_count;
    double *mean;
    double reach; /* a row further out is read as the centre, or it alone would decide the mean and the axes */
} row_sample;

/* Returns false if scratch memory runs out. */
bool row_sample_new(const rfb_problem *problem, rfb_context *context, row_sample *rows);
size_t row_sample_bytes(const rfb_problem *problem);

/* Fills the float64 rows of `out` with those that `indices` names, less the mean. */
void row_sample_gather(const row_sample *rows, const size_t *indices, rfb_matrix out);

static inline float *float_row(rfb_matrix matrix, size_t row)
{
    return (float *)matrix.data + row * matrix.stride;
}

/* Zeroed float32 scratch memory; the data is NULL if that runs out. */
static inline rfb_matrix float_matrix(rfb_context *context, size_t rows, size_t cols)
{
    return rfb_matrix_of(rfb_scratch(context, rows * cols, sizeof(float)), rows, cols, RFB_FLOAT32);
}

/* A float32 matrix of parameters that descends with momentum, in steps scaled by one running mean square. */
typedef struct {
    rfb_matrix values, direction, velocity;
    double mean_square, steps;
} momentum;

/* The values start at 0. Returns false if scratch memory runs out. */
bool momentum_new(rfb_context *context, size_t rows, size_t cols, momentum *block);
/* Steps against `direction`, whose size is the root mean square of `effect`. A steady direction gives a step of size
 * `rate`. */
void momentum_step(momentum *block, rfb_matrix effect, double rate);

/* The share of the full rate at this step. It warms up, and then falls to 0. */
double descent_rate(size_t step, size_t steps);

#endif
