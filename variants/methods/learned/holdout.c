/* Judges frequencies by the loss of ridge on examples that it was not fitted to. */
#include "methods/learned/learned.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <sys/param.h>

enum { BLOCK_ROWS = 256, MOST_SUMMED = 4096 };

static const double lambdas[LAMBDAS] = {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10, 1e-12};

static size_t held_count(size_t examples)
{
    return (examples + FOLDS - 1) / FOLDS;
}

size_t holdout_bytes(const rfb_problem *problem, size_t examples, size_t count)
{
    size_t judged = ridge_capacity(count, examples, MOST_JUDGED);
    size_t values = examples + LAMBDAS * (problem->targets.cols * (2 * judged + 1) + held_count(examples));
    return values * sizeof(double) + ridge_bytes(problem, BLOCK_ROWS, judged, RFB_FLOAT64);
}

double holdout_cost(const rfb_problem *problem, size_t examples, size_t count)
{
    size_t judged = ridge_capacity(count, examples, MOST_JUDGED), held = held_count(examples);
    double order = 2 * (double)judged, targets = (double)problem->targets.cols;
    return (double)(MIN(examples - held, MOST_SUMMED) + held) * ridge_row_cost(problem, judged) +
           LAMBDAS * order * (order * (order + 200) + (double)held * (2 * targets + 20));
}

bool holdout_new(const example_set *examples, rfb_context *context, size_t count, holdout *judge)
{
    size_t judged = ridge_capacity(count, examples->count, MOST_JUDGED), held = held_count(examples->count);
    *judge = (holdout){
        .order = rfb_scratch(context, examples->count, sizeof(size_t)),
        .held = held,
        .solutions = rfb_scratch_matrix(context, LAMBDAS * examples->targets.cols, 2 * judged + 1),
        .losses = rfb_scratch_matrix(context, LAMBDAS, held),
    };
    return judge->order && judge->solutions.data && judge->losses.data &&
           ridge_new(examples, context, BLOCK_ROWS, judged, RFB_FLOAT64, &judge->ridge);
}

static rfb_matrix solution_at(const holdout *judge, size_t lambda)
{
    rfb_matrix weights = judge->ridge.weights;
    return rfb_matrix_block(judge->solutions, lambda * weights.rows, 0, weights.rows, weights.cols);
}

/* Adds to the loss at each lambda. */
static void judge_fold(holdout *judge, size_t fold, double sums[LAMBDAS])
{
    ridge_fit *ridge = &judge->ridge;
    const example_set *examples = ridge->examples;
    for (size_t i = 0; i < examples->count; i++)
        judge->order[i] = examples->indices[(i + fold * judge->held) % examples->count];

    size_t summed = MIN(examples->count - judge->held, MOST_SUMMED);
    for (size_t first = 0; first < summed; first += BLOCK_ROWS) {
        ridge_load(ridge, judge->order + judge->held + first, MIN(BLOCK_ROWS, summed - first));
        ridge_add(ridge, first == 0);
    }
    for (size_t lambda = 0; lambda < LAMBDAS; lambda++) {
        if (ridge_solve(ridge, lambdas[lambda]))
            rfb_copy_scaled(rfb_as_view(ridge->weights), 1, solution_at(judge, lambda));
        else
            sums[lambda] = HUGE_VAL;
    }
    for (size_t first = 0; first < judge->held; first += BLOCK_ROWS) {
        ridge_load(ridge, judge->order + first, MIN(BLOCK_ROWS, judge->held - first));
        for (size_t lambda = 0; lambda < LAMBDAS; lambda++) {
            double *losses = rfb_matrix_row(judge->losses, lambda) + first;
            ridge_predict(ridge, rfb_as_view(solution_at(judge, lambda)));
            for (size_t i = 0; i < ridge->x.rows; i++) {
                losses[i] = fmin(rfb_squared_norm(rfb_as_view(ridge->residuals), i), HUGE_VAL); /* no NaN */
                sums[lambda] += losses[i];
            }
        }
    }
}

verdict holdout_judge(holdout *judge, size_t folds)
{
    double sums[LAMBDAS] = {0};
    for (size_t fold = folds; fold-- > 0;)
        judge_fold(judge, fold, sums);
    size_t best = gsl_stats_min_index(sums, 1, LAMBDAS);
    return (verdict){lambdas[best], sums[best], rfb_matrix_row(judge->losses, best)};
}
