/* ridge_test_error and the columns that say how its lambda was chosen. */
#include "common/error.h"
#include "learners/ridge/ridge.h"
#include "measure/metric.h"

#include <math.h>

static bool measure(const measurement *job, cell_record *records, G_GNUC_UNUSED GError **error)
{
    const sweep_pass *pass = job->pass;
    const sweep_stage *stage = pass->stage;
    const learner_fit *fit = job->needed;
    g_autofree double *errors = g_new(double, pass->width_count);
    test_errors(stage, job->map, fit->models, pass->width_count, errors);
    for (size_t i = 0; i < pass->width_count; i++) {
        const lambda_choice *choice = &fit->choices[i];
        double *values = records[i].values;
        values[COLUMN_RIDGE_TEST_ERROR] = errors[i];
        values[COLUMN_RIDGE_LAMBDA] = choice->lambda;
        /* The square may be out of float64's range where its root is not. */
        double mse = choice->validation_loss * stage->target_unit * stage->target_unit;
        values[COLUMN_RIDGE_VALIDATION_MSE] = isnormal(mse) || choice->validation_loss == 0 ? mse : NAN;
        values[COLUMN_RIDGE_VALIDATION_RMSE] = sqrt(choice->validation_loss) * stage->target_unit;
        if (ridge_options_of(stage->options).lambda_count > 1)
            values[COLUMN_RIDGE_LAMBDA_AT_EDGE] = choice->at_edge;
        if (!choice->solved)
            cell_record_fail(&records[i], "no lambda gives a system that can be solved; list larger ones");
        else if (!isfinite(errors[i]))
            cell_record_fail(&records[i], FEATURES_NOT_FINITE " on the test rows");
    }
    return true;
}

static bool applies(const sweep_stage *stage)
{
    return stage->targets.data != NULL;
}

const metric_method ridge_method = {
    .serves = 1U << METRIC_RIDGE_TEST_ERROR,
    .options = ridge_option_table,
    .applies = applies,
    .needs = &ridge_learner.work,
    .measure = measure,
};
