/* The test error and log loss of logistic regression, and the columns that say how its lambda was chosen. */
#include "learners/logistic/logistic.h"
#include "learners/logistic/softmax.h"
#include "measure/metric.h"

#include <math.h>
#include <rffbench/linalg.h>

enum { MISTAKES, LOSS, SUM_COUNT };

static void add_losses(const void *context, size_t first, rfb_view scores, double *sums)
{
    const double *labels = context;
    for (size_t i = 0; i < scores.rows; i++) {
        size_t label = (size_t)labels[first + i];
        sums[MISTAKES] += best_class(rfb_view_row(scores, i), scores.cols) != label;
        sums[LOSS] += clipped_log_loss(rfb_view_row(scores, i), scores.cols, label);
    }
    if (!rfb_all_finite(scores))
        sums[LOSS] = NAN;
}

static bool measure(const measurement *given, row_record *records, G_GNUC_UNUSED GError **error)
{
    const sweep_stage *stage = given->pass->stage;
    const data_split *split = stage->split;
    const learner_fit *fit = given->needed;
    size_t count = given->pass->width_count, lambda_count;
    option_list(stage->options, "logistic.lambda", &lambda_count);
    g_autofree double *totals = g_new(double, count *SUM_COUNT);
    score_rows(given->map, fit->models, count, split->x_test, add_losses, split->y_test, totals, SUM_COUNT);
    for (size_t i = 0; i < count; i++) {
        const lambda_choice *choice = &fit->choices[i];
        const double *sums = totals + i * SUM_COUNT;
        record_set(&records[i], "logistic_test_error", sums[MISTAKES] / (double)split->x_test.rows);
        record_set(&records[i], "logistic_log_loss", sums[LOSS] / (double)split->x_test.rows);
        record_set(&records[i], "logistic_lambda", choice->lambda);
        /* The tuner's mean is also over the classes. */
        record_set(&records[i], "logistic_validation_log_loss", choice->validation_loss * (double)stage->targets.cols);
        if (lambda_count > 1)
            record_set(&records[i], "logistic_lambda_at_edge", choice->at_edge);
        double unconverged = logistic_unconverged_lambda(fit, i);
        if (!choice->solved)
            record_fail(&records[i], logistic_learner.unsolved);
        else if (!isfinite(sums[LOSS]))
            record_fail(&records[i], FEATURES_NOT_FINITE " on the test rows");
        else if (unconverged > 0)
            records[i].reason = g_strdup_printf(
                "logistic: lambdas that did not converge were left out, of which the greatest is %g", unconverged);
    }
    return true;
}

static bool has_classes(const sweep_stage *stage)
{
    return stage->split->data->task == TASK_CLASSIFICATION;
}

static double cost(const sweep_pass *pass)
{
    return pass_scores_cost(pass, pass->stage->split->x_test.rows, 1);
}

static const metric_method logistic_method = {
    .applies = has_classes,
    .unmet = "logistic needs classes",
    .needs = &logistic_learner.work,
    .cost = cost,
    .measure = measure,
};

static const column_info columns[] = {
    {"logistic_test_error", "Logistic test error", ROLE_SCORE, COMPARES_PREDICTIONS, VALUES_TEST_ERROR,
     .tolerance = TOLERANCE_SOLVED, .validation = "logistic_validation_log_loss"},
    {"logistic_log_loss", "Logistic log loss", ROLE_SCORE, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED,
     .validation = "logistic_validation_log_loss"},
    {"logistic_lambda", "Logistic lambda", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED,
     .validation = "logistic_validation_log_loss"},
    {"logistic_validation_log_loss", "Validation log loss", ROLE_DETAIL, COMPARES_PREDICTIONS,
     .tolerance = TOLERANCE_SOLVED},
    {"logistic_lambda_at_edge", "Logistic lambda at edge", ROLE_FLAG, COMPARES_PREDICTIONS, VALUES_RATE,
     .tolerance = TOLERANCE_SOLVED, .validation = "logistic_validation_log_loss"},
    {NULL},
};

const metric_info logistic_metric = {
    .name = "logistic",
    .summary = "Error rate and log loss of logistic regression, tuned on validation rows",
    .method = &logistic_method,
    .columns = columns,
    .options = logistic_option_table,
};
