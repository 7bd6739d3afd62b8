#include "measure/metric.h"

extern const metric_method kernel_error_method, ridge_method, theory_method, spectral_error_method,
    spectral_delta_method, exact_ridge_method, risk_method, mmd_method, profile_method, gram_method, timing_method,
    kernel_shape_method;
extern const side_table profile_table, gram_table;

static const metric_method *const methods[METRIC_METHOD_COUNT] = {
    &kernel_shape_method,   &kernel_error_method, &ridge_method, &theory_method, &spectral_error_method,
    &spectral_delta_method, &exact_ridge_method,  &risk_method,  &mmd_method,    &profile_method,
    &gram_method,           &timing_method,
};

const side_table *const side_tables[ARRAY_COUNT] = {[ARRAY_PROFILE] = &profile_table, [ARRAY_GRAM] = &gram_table};

const metric_method *metric_method_at(size_t index)
{
    return index < METRIC_METHOD_COUNT ? methods[index] : NULL;
}

bool metric_method_runs(const metric_method *method, const sweep_stage *stage, metric_set metrics)
{
    return (method->serves & metrics) && (!method->applies || method->applies(stage));
}

metric_set metrics_unmet(const sweep_stage *stage, metric_set metrics)
{
    metric_set unmet = 0;
    for (size_t i = 0; i < METRIC_METHOD_COUNT; i++)
        if (!metric_method_runs(methods[i], stage, metrics))
            unmet |= methods[i]->serves & metrics;
    return unmet;
}
