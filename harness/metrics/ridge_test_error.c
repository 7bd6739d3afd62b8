/* ridge_test_error and the columns that say how its lambda was chosen. */
#include "common/error.h"
#include "learners/ridge/scores.h"
#include "measure/metric.h"

#include <math.h>

size_t ridge_best_class(const double *scores, size_t class_count)
{
    size_t best = 0;
    for (size_t i = 1; i < class_count; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

static void add_test_losses(const void *context, size_t first, rfb_view scores, double *sum)
{
    const sweep_stage *stage = context;
    const data_split *split = stage->split;
    for (size_t i = 0; i < scores.rows; i++) {
        const double *score = rfb_view_row(scores, i);
        double truth = split->y_test[first + i], gap = score[0] / stage->test_unit - truth / stage->test_unit;
        if (split->data->task == TASK_REGRESSION)
            *sum += gap * gap;
        else
            *sum += isfinite(score[0]) ? (double)(ridge_best_class(score, scores.cols) != (size_t)truth) : NAN;
    }
}

static double error_from_loss(const sweep_stage *stage, double sum)
{
    const data_split *split = stage->split;
    double mean = sum / (double)split->x_test.rows;
    return split->data->task == TASK_REGRESSION ? stage->test_unit * sqrt(mean) : mean;
}

double ridge_test_error(const sweep_stage *stage, rfb_view scores)
{
    double sum = 0;
    add_test_losses(stage, 0, scores, &sum);
    return error_from_loss(stage, sum);
}

static bool measure(const measurement *job, cell_record *records, GError **error)
{
    (void)error;
    const sweep_pass *pass = job->pass;
    const sweep_stage *stage = pass->stage;
    if (!metric_set_has(pass->metrics, METRIC_RIDGE_TEST_ERROR))
        return true;

    g_autofree double *losses = g_new(double, pass->width_count);
    score_rows(job->map, job->ridge, pass->width_count, stage->split->x_test, add_test_losses, stage, losses, 1);
    for (size_t i = 0; i < pass->width_count; i++) {
        const ridge_model *model = &job->ridge[i];
        double *values = records[i].values;
        values[COLUMN_RIDGE_TEST_ERROR] = error_from_loss(stage, losses[i]);
        values[COLUMN_RIDGE_LAMBDA] = model->lambda;
        /* The square may be out of float64's range where its root is not. */
        double mse = model->validation_mse * stage->target_unit * stage->target_unit;
        values[COLUMN_RIDGE_VALIDATION_MSE] = isnormal(mse) || model->validation_mse == 0 ? mse : NAN;
        values[COLUMN_RIDGE_VALIDATION_RMSE] = sqrt(model->validation_mse) * stage->target_unit;
        if (ridge_options_of(stage->options).lambda_count > 1)
            values[COLUMN_RIDGE_LAMBDA_AT_EDGE] = model->lambda_at_edge;
        if (!model->solved)
            cell_record_fail(&records[i], "no lambda gives a system that can be solved; list larger ones");
        else if (!isfinite(losses[i]))
            cell_record_fail(&records[i], FEATURES_NOT_FINITE " on the test rows");
    }
    return true;
}

static bool applies(const sweep_stage *stage)
{
    return stage->targets.data != NULL;
}

static bool check(const sweep_stage *stage, size_t largest_width, GError **error)
{
    (void)largest_width;
    const ridge_options ridge = ridge_options_of(stage->options), *options = &ridge;
    /* An intercept fits one row exactly, whatever lambda is. */
    if (options->lambda_count > 1 && stage->fit_rows == stage->targets.rows && !options->intercept)
        return input_error(error, "one training row leaves no validation rows to choose lambda on; give one lambda");
    return true;
}

const metric_method ridge_method = {
    .serves = RIDGE_METRICS,
    .options = ridge_option_table,
    .applies = applies,
    .check = check,
    .memory = ridge_memory,
    .measure = measure,
};
