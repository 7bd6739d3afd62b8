/* The parts of the learned variant: its examples, ridge on their features, the held-back loss, and the descent. */
#ifndef METHODS_LEARNED_LEARNED_H
#define METHODS_LEARNED_LEARNED_H

#include "methods/descent/descent.h"

/* A sample of the rows that have targets. An example's row is centred and divided by `unit`, a typical row's length,
 * and its targets are standardised. So the fit is the same in any units, and at any sigma. */
typedef struct {
    row_sample rows;
    const size_t *indices; /* of training rows, in random order */
    size_t count;
    rfb_view targets;
    double *target_means, target_spread, unit;
} example_set;

/* The problem must outlive the set, and have no training rows without targets. False if scratch memory runs out. */
bool example_set_new(const rfb_problem *problem, rfb_context *context, example_set *examples);

/* Ridge on the paired features of some frequencies, with an intercept that has no penalty. It sees a block of examples
 * at a time, in either precision, and solves in float64. */
typedef struct {
    const example_set *examples;
    size_t most_rows;
    rfb_matrix frequencies;            /* d x m; the caller fills them */
    rfb_matrix amplitudes, rows;       /* `rows` is float64 */
    rfb_matrix x, y, angles, features; /* of the block; the last feature is 1 */
    rfb_matrix residuals;
    rfb_matrix gram, cross;      /* sums of z z' and y z' */
    rfb_matrix factor, solution; /* float64 */
    rfb_matrix weights;          /* one row per target */
    size_t summed;
} ridge_fit;

/* Returns false if scratch memory runs out. */
bool ridge_new(const example_set *examples, rfb_context *context, size_t most_rows, size_t count,
               rfb_precision precision, ridge_fit *ridge);
/* How many of `count` frequencies to give one ridge: at most `most`, and fewer where the examples are few. */
size_t ridge_capacity(size_t count, size_t examples, size_t most);
size_t ridge_bytes(const rfb_problem *problem, size_t most_rows, size_t count, rfb_precision precision);
/* Of loading and adding one example, in float64. */
double ridge_row_cost(const rfb_problem *problem, size_t count);
/* Makes the block these training rows, with their features. */
void ridge_load(ridge_fit *ridge, const size_t *indices, size_t count);
/* Adds the block to the sums, which start again if `is_first`. */
void ridge_add(ridge_fit *ridge, bool is_first);
/* Fills `weights` from the sums. False if lambda is too small for that. */
bool ridge_solve(ridge_fit *ridge, double lambda);
/* Solves the same system again, for whatever `cross` now holds. */
void ridge_divide(const ridge_fit *ridge, rfb_matrix weights);
/* Fills `residuals` with the block's predictions by these weights, less its targets. */
void ridge_predict(ridge_fit *ridge, rfb_view weights);

typedef struct {
    rfb_matrix by_scores, adjoint;
    double sharpness; /* the factor on the scores in the softmax */
} class_loss;

/* For a float32 ridge whose targets are classes. Returns false if scratch memory runs out. */
bool class_loss_new(const ridge_fit *ridge, rfb_context *context, class_loss *loss);
/* Adds the loss's gradient by the features to `pulls`, after ridge_predict on a full block. It overwrites `cross`. */
void class_loss_pull(class_loss *loss, const ridge_fit *ridge, rfb_matrix pulls);

/* The loss of ridge on examples that it was not fitted to: the first `held` of `order`. */
enum { FOLDS = 6, LAMBDAS = 10, MOST_JUDGED = 256 };

typedef struct {
    ridge_fit ridge; /* on the first frequencies, at most MOST_JUDGED */
    size_t *order, held;
    rfb_matrix solutions, losses; /* at each lambda: the weights, and each held example's squared error */
} holdout;

typedef struct {
    double lambda, loss;  /* the best lambda, and the sum of its squared errors */
    const double *losses; /* their values in the last fold, until the next call */
} verdict;

/* Returns false if scratch memory runs out. */
bool holdout_new(const example_set *examples, rfb_context *context, size_t count, holdout *judge);
size_t holdout_bytes(const rfb_problem *problem, size_t examples, size_t count);
/* Judges the frequencies in `judge->ridge` on this many folds. `order` is then that of the first fold. */
verdict holdout_judge(holdout *judge, size_t folds);
double holdout_cost(const rfb_problem *problem, size_t examples, size_t count);

/* Improves the float64 `frequencies`, one per row, which are draws from the kernel's law. */
rfb_status learning_run(const rfb_problem *problem, rfb_context *context, size_t steps, rfb_matrix frequencies,
                        rfb_error *error);
size_t learning_bytes(const rfb_problem *problem);
double learning_cost(const rfb_problem *problem, size_t steps);

#endif
