#include "trial.h"

#include <stdlib.h>

static rfb_kernel *kernel_of(trial setup)
{
    rfb_error error = {0};
    rfb_kernel *kernel = rfb_kernel_by_name(setup.kernel ? setup.kernel : "gaussian", setup.sigma > 0 ? setup.sigma : 1,
                                            setup.kernel_params, &error);
    cr_assert(kernel, "%s", error.message);
    return kernel;
}

static rfb_problem problem_of(trial setup, const rfb_kernel *kernel)
{
    rfb_problem problem = {.kernel = kernel,
                           .dim = setup.train.data ? setup.train.cols : setup.dim,
                           .width = setup.width,
                           .precision = setup.precision,
                           .seed = setup.seed,
                           .train = {rfb_as_view(setup.train)},
                           .targets = rfb_as_view(setup.targets)};
    if (!setup.targets.data && setup.train.data && rfb_variant_find(setup.variant)->learns_kernel)
        problem.targets = rfb_view_block(problem.train.raw, 0, 0, setup.train.rows, 1);
    rfb_error error = {0};
    rfb_status status =
        rfb_settings_parse(rfb_variant_find(setup.variant)->params, setup.params, &problem.settings, &error);
    cr_assert_eq(status, RFB_OK, "%s", error.message);
    return problem;
}

rfb_description trial_describe(trial setup)
{
    rfb_kernel *kernel = kernel_of(setup);
    rfb_problem problem = problem_of(setup, kernel);
    rfb_description description = rfb_describe(rfb_variant_find(setup.variant), &problem);
    rfb_kernel_free(kernel);
    return description;
}

const char *first_kernel_for(const char *variant)
{
    static double values[64];
    rfb_matrix column = rfb_matrix_of(values, 64, 1, RFB_FLOAT64);
    trial setup = {variant, .width = 2, .train = column, .targets = column};
    for (size_t i = 0; rfb_kernel_type_at(i); i++) {
        setup.kernel = rfb_kernel_type_at(i)->name;
        if (!*trial_describe(setup).declined)
            return setup.kernel;
    }
    cr_assert_fail("%s declines every kernel", variant);
    return NULL;
}

fitted trial_fit(trial setup)
{
    rfb_kernel *kernel = kernel_of(setup);
    rfb_problem problem = problem_of(setup, kernel);
    rfb_error error = {0};
    rfb_map *map = rfb_map_fit(rfb_variant_find(setup.variant), &problem, &error);
    cr_assert(map, "%s %s: %s", setup.variant, setup.params ? setup.params : "", error.message);
    return (fitted){kernel, map};
}

void fitted_free(fitted model)
{
    rfb_map_free(model.map);
    rfb_kernel_free(model.kernel);
}

rfb_matrix zeros(size_t rows, size_t cols)
{
    return rfb_matrix_of(calloc(rows * cols + 1, sizeof(double)), rows, cols, RFB_FLOAT64);
}

rfb_matrix normal_rows(size_t rows, size_t cols, double scale, double decay, uint64_t seed)
{
    rfb_matrix x = zeros(rows, cols);
    rfb_rng rng = rfb_rng_stream(seed, 0, "test", "rows");
    for (size_t j = 0; j < cols; j++, scale *= decay)
        for (size_t i = 0; i < rows; i++)
            rfb_set(x, i, j, scale * rfb_rng_normal(&rng));
    return x;
}

rfb_matrix grid_rows(size_t rows, double low, double high)
{
    rfb_matrix x = zeros(rows, 1);
    for (size_t i = 0; i < rows; i++)
        rfb_set(x, i, 0, low + (high - low) * (double)i / (double)(rows - 1));
    return x;
}

rfb_matrix trial_frequencies(trial setup)
{
    fitted model = trial_fit(setup);
    rfb_view stored = rfb_map_array(model.map, "frequencies");
    rfb_matrix frequencies = zeros(stored.cols, stored.rows);
    for (size_t i = 0; i < frequencies.rows; i++)
        for (size_t j = 0; j < frequencies.cols; j++)
            rfb_set(frequencies, i, j, rfb_get(stored, j, i));
    fitted_free(model);
    return frequencies;
}

rfb_matrix trial_features(trial setup, rfb_matrix x)
{
    fitted model = trial_fit(setup);
    rfb_matrix raw = zeros(x.rows, setup.width), z = zeros(x.rows, setup.width);
    raw.precision = setup.precision;
    cr_assert_eq(rfb_map_transform(model.map, rfb_as_view(x), raw, NULL), RFB_OK);
    rfb_copy_scaled(rfb_as_view(raw), 1, z);
    cr_assert(rfb_all_finite(rfb_as_view(z)), "%s %s", setup.variant, setup.params ? setup.params : "");
    free(raw.data);
    fitted_free(model);
    return z;
}

rfb_gap trial_error(trial setup, rfb_matrix x)
{
    rfb_matrix z = trial_features(setup, x), estimate = zeros(x.rows, x.rows), exact = zeros(x.rows, x.rows);
    rfb_gemm(1, rfb_as_view(z), RFB_PLAIN, rfb_as_view(z), RFB_TRANSPOSED, 0, estimate);
    rfb_kernel *kernel = kernel_of(setup);
    void *scratch = malloc(rfb_kernel_scratch_bytes(x.rows, x.rows, x.cols));
    rfb_kernel_matrix(kernel, rfb_as_view(x), rfb_as_view(x), exact, scratch);
    rfb_gap gap = rfb_measure_gap(rfb_as_view(estimate), 1, rfb_as_view(exact));
    gap.sum_squares /= (double)(x.rows * x.rows);
    rfb_kernel_free(kernel);
    free(scratch);
    free(z.data);
    free(estimate.data);
    free(exact.data);
    return gap;
}

double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void tally_add(tally *values, double value)
{
    double gap = value - values->mean;
    values->mean += gap / ++values->count;
    values->squares += gap * (value - values->mean);
}

double standard_error(tally values)
{
    return sqrt(values.squares / (values.count - 1) / values.count);
}

void expect_mean(tally values, double expected, double largest_standard_error, const char *what)
{
    double error = standard_error(values);
    cr_expect_leq(error, largest_standard_error, "%s: a standard error of %g is too weak a test", what, error);
    cr_expect_leq(fabs(values.mean - expected), 4.5 * error, "%s: %g +- %g, not %g", what, values.mean, error,
                  expected);
}

void expect_below(tally lower, double factor, tally higher, const char *what)
{
    double error = hypot(standard_error(lower), factor * standard_error(higher));
    cr_expect_lt(lower.mean + 3 * error, factor * higher.mean,
                 "%s: %g is not below %g x %g, with a standard error of %g", what, lower.mean, factor, higher.mean,
                 error);
}

pair_estimate trial_estimate(trial setup, rfb_matrix pair)
{
    fitted model = trial_fit(setup);
    rfb_matrix z = zeros(2, setup.width), own = zeros(2, setup.width);
    own.precision = setup.precision;
    cr_assert_eq(rfb_map_transform(model.map, rfb_as_view(pair), own, NULL), RFB_OK);
    rfb_copy_scaled(rfb_as_view(own), 1, z);
    const double *x = rfb_matrix_row(z, 0), *y = rfb_matrix_row(z, 1);
    pair_estimate found = {rfb_map_estimate(model.map, x, y, z.cols),
                           rfb_map_estimate(model.map, x, x, z.cols) + rfb_map_estimate(model.map, y, y, z.cols)};
    free(z.data);
    free(own.data);
    fitted_free(model);
    return found;
}

tally estimates(trial setup, rfb_matrix pair, size_t seeds)
{
    tally values = {0};
    for (setup.seed = 0; setup.seed < seeds; setup.seed++) {
        tally_add(&values, trial_estimate(setup, pair).across);
    }
    return values;
}

tally mean_squared_errors(trial setup, rfb_matrix x, size_t seeds)
{
    tally values = {0};
    for (setup.seed = 0; setup.seed < seeds; setup.seed++)
        tally_add(&values, trial_error(setup, x).sum_squares);
    return values;
}
