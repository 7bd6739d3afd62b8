/* Ridge as a learner, with its options. Each width of a pass goes to the cheaper form: the primal up to as many
 * features as there are training rows, and the dual beyond. */
#include "learners/ridge/ridge.h"

#include "common/error.h"

#include <cblas.h>
#include <math.h>

ridge_options ridge_options_of(const option_set *options)
{
    ridge_options ridge = {.intercept = option_number(options, "ridge.intercept") == 1};
    ridge.lambdas = option_list(options, "ridge.lambda", &ridge.lambda_count);
    return ridge;
}

static char *conflict(const option_set *options)
{
    return lacks_validation_rows(options, "ridge.lambda");
}

/* Exponents have a point, so that YAML 1.1 readers of the resolved config also see numbers. */
static const char DEFAULT_LAMBDAS[] =
    "[1.0e-12, 1.0e-11, 1.0e-10, 1.0e-9, 1.0e-8, 1.0e-7, 1.0e-6, 1.0e-5, 1.0e-4, 1.0e-3, 1.0e-2, 1.0e-1]";

const option_info ridge_option_table[] = {
    {{"ridge.lambda", RFB_PARAM_REAL, DEFAULT_LAMBDAS, .high = INFINITY, .above_low = true}, .is_list = true},
    {{VALIDATION_FRACTION, RFB_PARAM_REAL, "0.2", .high = 1}, .below_high = true, .conflict = conflict},
    {.param = {FOLDS, RFB_PARAM_INTEGER, NULL, .low = 2, .high = 1000}},
    {.param = {"ridge.intercept", RFB_PARAM_BOOLEAN, "true"}},
    {.param = {NULL}},
};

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

void rule_out_unsolved(const bool *solved, size_t count, double *losses)
{
    for (size_t i = 0; i < count; i++)
        if (!solved[i])
            losses[i] = NAN;
}

size_t primal_width_count(const sweep_pass *pass)
{
    size_t count = 0;
    while (count < pass->width_count && pass->widths[count] <= pass->stage->targets.rows)
        count++;
    return count;
}

static bool check(const sweep_stage *stage, GError **error)
{
    ridge_options options = ridge_options_of(stage->options);
    /* An intercept fits one row exactly, whatever lambda is. */
    if (options.lambda_count > 1 && stage->fit_rows == stage->targets.rows && !options.intercept)
        return input_error(error, "one training row leaves no validation rows to choose lambda on; give one lambda");
    return true;
}

/* The estimates include applying the models to the test rows, which is what they are fitted for. */
static memory_need memory(const sweep_pass *pass)
{
    size_t count = primal_width_count(pass);
    double outputs = (double)pass->stage->targets.cols;
    double scratch = score_rows_scratch(pass, (double)pass->stage->split->x_test.rows, outputs);
    memory_need primal = count > 0 ? primal_memory(pass, count) : (memory_need){0};
    memory_need dual = count < pass->width_count ? dual_memory(pass) : (memory_need){0};
    /* Of the primal's memory, only its sums are still held while the dual runs. */
    double size = count > 0 ? (double)pass->widths[count - 1] + 1 + outputs : 0;
    double fitting = fmax((double)primal.per_pass, 8 * size * size + (double)dual.per_pass);
    double models = score_rows_bytes(pass, pass->width_count, outputs);
    return memory_need_of(0, models + fmax(fitting, models + scratch),
                          fmax((double)MAX(primal.per_helper, dual.per_helper), scratch));
}

static double cost(const sweep_pass *pass)
{
    size_t count = primal_width_count(pass);
    double tests = (double)pass->stage->split->x_test.rows, outputs = (double)pass->stage->targets.cols;
    return (count > 0 ? primal_cost(pass, count) : 0) + (count < pass->width_count ? dual_cost(pass, count) : 0) +
           score_rows_cost(pass, pass->width_count, tests, outputs);
}

static void *start(const sweep_pass *pass, const rfb_map *map)
{
    learner_fit *fit = learner_fit_new(pass, map);
    size_t count = primal_width_count(pass);
    if (count > 0)
        fit->state = primal_start(fit, count);
    return fit;
}

static void restore_units(linear_model *model, double unit)
{
    for (size_t row = 0; model->weights.data && row < model->weights.rows; row++) {
        cblas_dscal((int)model->weights.cols, unit, rfb_matrix_row(model->weights, row), 1);
        model->intercepts[row] *= unit;
    }
}

static bool finish(void *result, GError **error)
{
    learner_fit *fit = result;
    const sweep_pass *pass = fit->pass;
    size_t count = primal_width_count(pass);
    if ((count > 0 && !primal_finish(fit->state)) || (count < pass->width_count && !dual_fit(fit, count)))
        return input_error(error, FEATURES_NOT_FINITE);
    for (size_t i = 0; i < pass->width_count; i++)
        restore_units(&fit->models[i], pass->stage->target_unit);
    return true;
}

static void release(void *result)
{
    learner_fit *fit = result;
    g_clear_pointer(&fit->state, primal_free);
    learner_fit_free(fit);
}

const learner ridge_learner = {
    .name = "ridge",
    .metric = "ridge_test_error",
    .unsolved = "ridge could not be solved for any lambda; try larger ones",
    .work = {.check = check, .memory = memory, .cost = cost, .start = start, .finish = finish, .release = release},
};
