/* What the search for sigma measures: ridge's validation error alone, so that the test rows have no say in it. */
#include "learners/learner.h"
#include "measure/metric.h"

#include <math.h>

static bool measure(const measurement *given, row_record *records, G_GNUC_UNUSED GError **error)
{
    const learner_fit *fit = given->needed;
    for (size_t i = 0; i < given->pass->width_count; i++)
        record_set(&records[i], "ridge_validation_rmse",
                   sqrt(fit->choices[i].validation_loss) * given->pass->stage->target_unit);
    return true;
}

static const metric_method validation_method = {.needs = &ridge_learner.work, .measure = measure};

static bool never(G_GNUC_UNUSED const metric_info *asked)
{
    return false;
}

/* It is automatic and accompanies nothing, so no config can ask for it. */
const metric_info validation_metric = {.name = "validation", .method = &validation_method, .accompanies = never};
