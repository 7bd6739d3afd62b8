/* Every metric. Their order here is the order of their columns in results.csv. */
#include "measure/metric.h"

/* clang-format off */
#define METRICS(ROW) \
    ROW(kernel_mse) \
    ROW(uniform_error) \
    ROW(ridge_test_error) \
    ROW(theory) \
    ROW(frobenius_error) \
    ROW(spectral_error) \
    ROW(spectral_delta) \
    ROW(exact_ridge) \
    ROW(gp) \
    ROW(risk) \
    ROW(mmd) \
    ROW(supremum) \
    ROW(profile) \
    ROW(timing) \
    ROW(logistic) \
    ROW(validation) \
    ROW(gram) \
    ROW(kernel_shape)
/* clang-format on */

#define DECLARE(name) extern const metric_info name##_metric;
#define ADDRESS(name) &name##_metric,

METRICS(DECLARE)

/* The layers below include no metric. They are given the table before main, in every program that links this file. */
__attribute__((constructor)) static void register_table(void)
{
    static const metric_info *const table[] = {METRICS(ADDRESS) NULL};
    metrics_register(table);
}
