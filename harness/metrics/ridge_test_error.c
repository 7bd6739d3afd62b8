/* ridge_test_error and the columns that say how its lambda was chosen. */
#include "learners/ridge/ridge.h"
#include "measure/metric.h"

#include <math.h>

static bool measure(const measurement *given, row_record *records, G_GNUC_UNUSED GError **error)
{
    const sweep_pass *pass = given->pass;
    const sweep_stage *stage = pass->stage;
    const learner_fit *fit = given->needed;
    g_autofree double *errors = g_new(double, pass->width_count);
    test_errors(stage, given->map, fit->models, pass->width_count, errors);
    for (size_t i = 0; i < pass->width_count; i++) {
        const lambda_choice *choice = &fit->choices[i];
        record_set(&records[i], "ridge_test_error", errors[i]);
        record_set(&records[i], "ridge_lambda", choice->lambda);
        /* The square may be out of float64's range where its root is not. */
        double mse = choice->validation_loss * stage->target_unit * stage->target_unit;
        record_set(&records[i], "ridge_validation_mse", isnormal(mse) || choice->validation_loss == 0 ? mse : NAN);
        record_set(&records[i], "ridge_validation_rmse", sqrt(choice->validation_loss) * stage->target_unit);
        if (ridge_options_of(stage->options).lambda_count > 1)
            record_set(&records[i], "ridge_lambda_at_edge", choice->at_edge);
        if (!choice->solved)
            record_fail(&records[i], "no lambda gives a system that can be solved; list larger ones");
        else if (!isfinite(errors[i]))
            record_fail(&records[i], FEATURES_NOT_FINITE " on the test rows");
    }
    return true;
}

static double cost(const sweep_pass *pass)
{
    return pass_scores_cost(pass, pass->stage->split->x_test.rows, 1);
}

static const metric_method ridge_method = {
    .applies = stage_has_targets,
    .needs = &ridge_learner.work,
    .cost = cost,
    .measure = measure,
};

static const column_info columns[] = {
    {"ridge_test_error", "Ridge test error", ROLE_SCORE, COMPARES_PREDICTIONS, VALUES_TEST_ERROR,
     .tolerance = TOLERANCE_SOLVED, .reference = "exact_test_error", .validation = "ridge_validation_rmse"},
    {"ridge_lambda", "Chosen lambda", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED},
    {"ridge_validation_mse", "Validation MSE", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED},
    {"ridge_lambda_at_edge", "Lambda at edge", ROLE_FLAG, COMPARES_PREDICTIONS, VALUES_RATE,
     .tolerance = TOLERANCE_SOLVED},
    {"ridge_validation_rmse", "Validation RMSE", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED,
     .comes_last = true},
    {NULL},
};

const metric_info ridge_test_error_metric = {
    .name = "ridge_test_error",
    .summary = "RMSE or error rate of ridge, tuned on validation rows",
    .method = &ridge_method,
    .columns = columns,
    .options = ridge_option_table,
    .is_standard = true,
};
