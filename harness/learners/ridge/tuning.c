#include "learners/ridge/tuning.h"

#include <math.h>

void add_squared_errors(const void *context, size_t first, rfb_view scores, double *sums)
{
    const rfb_view *targets = context;
    for (size_t i = 0; i < scores.rows; i++) {
        const double *truth = rfb_view_row(*targets, first + i), *score = rfb_view_row(scores, i);
        for (size_t lambda = 0; lambda * targets->cols < scores.cols; lambda++, score += targets->cols) {
            double sum = 0;
            for (size_t j = 0; j < targets->cols; j++)
                sum += (score[j] - truth[j]) * (score[j] - truth[j]);
            sums[lambda] += sum;
        }
    }
}

void finish_validation(const sweep_stage *stage, const bool *usable, double *errors)
{
    size_t values = (stage->targets.rows - stage->fit_rows) * stage->targets.cols;
    for (size_t i = 0; i < stage->config->ridge.lambda_count; i++)
        errors[i] = usable[i] && isfinite(errors[i]) ? errors[i] / (double)values : NAN;
}

ridge_model refit_best(const ridge_options *options, double *errors, ridge_solver *solve, const void *context,
                       size_t width)
{
    size_t count = options->lambda_count;
    g_autofree double *unvalidated = errors ? NULL : g_new0(double, count);
    errors = errors ? errors : unvalidated;
    ridge_model model = {.lambda = NAN, .validation_mse = NAN};
    while (!model.solved) {
        size_t best = count, least = count, greatest = count;
        for (size_t i = 0; i < count; i++) {
            if (isnan(errors[i]))
                continue;
            best = best == count || errors[i] < errors[best] ? i : best;
            least = MIN(least, i);
            greatest = i;
        }
        if (best == count)
            return model;
        ridge_model_clear(&model);
        model = solve(context, width, options->lambdas[best]);
        model.lambda = options->lambdas[best];
        model.validation_mse = unvalidated ? NAN : errors[best];
        model.lambda_at_edge = best == least || best == greatest;
        errors[best] = NAN;
    }
    return model;
}
