/* The `ridge:` block of a config. */
#include "learners/ridge/ridge.h"

#include <math.h>

ridge_options ridge_options_of(const option_set *options)
{
    ridge_options ridge = {.intercept = option_number(options, "ridge.intercept") == 1};
    ridge.lambdas = option_list(options, "ridge.lambda", &ridge.lambda_count);
    return ridge;
}

static char *lacks_validation_rows(const option_set *options)
{
    size_t count = ridge_options_of(options).lambda_count;
    if (option_number(options, VALIDATION_FRACTION) > 0 || count == 1)
        return NULL;
    return g_strdup_printf("validation_fraction is 0, so nothing can choose among %zu lambdas; give one lambda", count);
}

/* Exponents have a point, so that YAML 1.1 readers of the resolved config also see numbers. */
static const char DEFAULT_LAMBDAS[] =
    "[1.0e-12, 1.0e-11, 1.0e-10, 1.0e-9, 1.0e-8, 1.0e-7, 1.0e-6, 1.0e-5, 1.0e-4, 1.0e-3, 1.0e-2, 1.0e-1]";

const option_info ridge_option_table[] = {
    {{"ridge.lambda", RFB_PARAM_REAL, DEFAULT_LAMBDAS, .high = INFINITY, .above_low = true}, .is_list = true},
    {{VALIDATION_FRACTION, RFB_PARAM_REAL, "0.2", .high = 1}, .below_high = true, .conflict = lacks_validation_rows},
    {.param = {"ridge.intercept", RFB_PARAM_BOOLEAN, "true"}},
    {.param = {NULL}},
};
