/* Sends each width of a pass to the cheaper way of fitting it. */
#include "common/error.h"
#include "learners/ridge/tuning.h"

#include <cblas.h>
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
    for (size_t i = 0; i < ridge_options_of(stage->options).lambda_count; i++)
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

static void restore_units(ridge_model *model, double unit)
{
    for (size_t row = 0; model->solved && row < model->weights.rows; row++) {
        cblas_dscal((int)model->weights.cols, unit, rfb_matrix_row(model->weights, row), 1);
        model->intercepts[row] *= unit;
    }
}

ridge_model *ridge_fit(const sweep_pass *pass, const rfb_map *map, const side_job *meanwhile, GError **error)
{
    size_t primal = 0;
    while (primal < pass->width_count && pass->widths[primal] <= pass->stage->targets.rows)
        primal++;
    ridge_model *models = g_new0(ridge_model, pass->width_count);
    if (primal == 0 && meanwhile)
        meanwhile->run(meanwhile->context);
    if ((primal == 0 || ridge_fit_primal(pass, map, primal, meanwhile, models)) &&
        (primal == pass->width_count || ridge_fit_dual(pass, map, primal, models))) {
        for (size_t i = 0; i < pass->width_count; i++)
            restore_units(&models[i], pass->stage->target_unit);
        return models;
    }
    ridge_models_free(models, pass->width_count);
    input_error(error, FEATURES_NOT_FINITE);
    return NULL;
}

ridge_model ridge_model_new(size_t rows, size_t width)
{
    return (ridge_model){
        .lambda = NAN,
        .validation_mse = NAN,
        .weights = rfb_matrix_of(g_new0(double, rows *width), rows, width, RFB_FLOAT64),
        .intercepts = g_new0(double, rows),
    };
}

void ridge_model_clear(ridge_model *model)
{
    g_clear_pointer(&model->weights.data, g_free);
    g_clear_pointer(&model->intercepts, g_free);
}

void ridge_models_free(ridge_model *models, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ridge_model_clear(&models[i]);
    g_free(models);
}

memory_need ridge_memory(const sweep_stage *stage, size_t width)
{
    const sweep_config *config = stage->config;
    double outputs = (double)stage->targets.cols, size = (double)width + outputs + 16, gram = 8 * size * size;
    double stacked = outputs * (double)ridge_options_of(config->options).lambda_count;
    double weights = 16 * stacked * size * (double)config->width_count,
           scores = 16 * stacked * (double)pass_block_rows(width);
    double converted = 4 * size * (double)pass_block_rows(width); /* float32 features beside their float64 copy */
    /* Two sets of sums, a chunk's partial sums and the system being solved. */
    return memory_need_of(0, 4 * gram + weights + scores + converted, MAX(gram, scores) + converted);
}
