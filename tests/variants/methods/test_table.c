/* Known answers for every variant in the table. The contract's checks are in tests/harness/analysis. */
#include "../trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Calls `check` for each variant that accepts the trial: with its defaults in both precisions and, if asked, with each
 * other choice of one parameter. */
static void for_each_variant(trial setup, bool with_choices, void (*check)(trial setup, const void *data),
                             const void *data)
{
    static const char *const booleans[] = {"false", "true", NULL};
    const rfb_variant *variant;
    for (size_t i = 0; (variant = rfb_variant_at(i)); i++) {
        trial one = setup;
        one.variant = variant->name;
        one.params = "";
        for (int pass = 0; pass < 2; pass++) {
            one.precision = pass ? RFB_FLOAT64 : RFB_FLOAT32;
            if (!*trial_describe(one).declined)
                check(one, data);
        }
        for (const rfb_param *param = variant->params; with_choices && param && param->name; param++)
            for (const char *const *value = param->type == RFB_PARAM_BOOLEAN ? booleans : param->choices;
                 value && *value; value++) {
                char choice[64];
                snprintf(choice, sizeof choice, "%s=%s", param->name, *value);
                one.params = choice;
                bool is_default = param->default_value && strcmp(*value, param->default_value) == 0;
                if (!is_default && !*trial_describe(one).declined)
                    check(one, data);
            }
    }
}

typedef struct {
    const char *kernel, *params;
    double sigma, value;
    size_t dim, width;
    double difference[5];
} known_pair;

static void check_unbiased(trial setup, const void *data)
{
    const known_pair *known = data;
    if (!(trial_describe(setup).traits & RFB_UNBIASED))
        return;
    /* Near the origin, where the tails of positive features are light enough for a standard error. */
    rfb_matrix pair = zeros(2, known->dim);
    for (size_t j = 0; j < known->dim; j++) {
        rfb_set(pair, 0, j, 0.1 + known->difference[j] / 2);
        rfb_set(pair, 1, j, 0.1 - known->difference[j] / 2);
    }
    char what[128];
    snprintf(what, sizeof what, "%s %s on %s, d = %zu, D = %zu, %s", setup.variant, setup.params, setup.kernel,
             known->dim, setup.width, rfb_precision_name(setup.precision));
    expect_mean(estimates(setup, pair, setup.width > 10 ? 800 : 8000), known->value, 0.015, what);
    free(pair.data);
}

static void expect_unbiased(known_pair known)
{
    rfb_matrix train = normal_rows(12, known.dim, known.sigma, 0.5, 0), targets = normal_rows(12, 1, 1, 1, 1);
    trial setup = {.kernel = known.kernel,
                   .kernel_params = known.params,
                   .sigma = known.sigma,
                   .width = known.width,
                   .train = train,
                   .targets = targets};
    for_each_variant(setup, true, check_unbiased, &known);
    free(train.data);
    free(targets.data);
}

Test(unbiased, gaussian_at_one_sigma_with_an_odd_column_that_matters)
{
    expect_unbiased((known_pair){"gaussian", NULL, 1, 0.606531, 1, 3, {1}});
}

Test(unbiased, gaussian_along_an_axis_and_off_the_axes)
{
    expect_unbiased((known_pair){"gaussian", NULL, 2, 0.606531, 5, 64, {0, 0, 0, 0, 2}});
    expect_unbiased((known_pair){"gaussian", NULL, 1, 0.135335, 2, 64, {M_SQRT2, M_SQRT2}});
}

Test(unbiased, product_kernels)
{
    expect_unbiased((known_pair){"laplacian", NULL, 5, 0.246597, 2, 64, {3, 4}});
    expect_unbiased((known_pair){"cauchy", NULL, 2, 0.4, 2, 64, {1, -2}});
}

Test(unbiased, matern_in_the_euclidean_norm)
{
    expect_unbiased((known_pair){"matern", "nu=0.5", 5, 0.367879, 2, 64, {3, 4}});
    expect_unbiased((known_pair){"matern", "nu=1.5", 1, 0.297821, 2, 64, {1, 1}});
}

Test(unbiased, softmax)
{
    expect_unbiased((known_pair){"softmax", NULL, 1, exp(0.03 - 1.5 / 4), 3, 64, {1, 0.5, -0.5}});
}

/* The rows (0.6, -0.3, 0.5) and (0.2, 0.7, 0.4), in units of sigma = 2. */
static double reference_rows[] = {1.2, -0.6, 1, 0.4, 1.4, 0.8};

static void check_reference_mean(trial setup, const void *value)
{
    if (!(trial_describe(setup).traits & RFB_UNBIASED))
        return;
    char what[128];
    snprintf(what, sizeof what, "%s %s on %s %s, D = %zu, %s", setup.variant, setup.params, setup.kernel,
             setup.kernel_params, setup.width, rfb_precision_name(setup.precision));
    tally found = estimates(setup, rfb_matrix_of(reference_rows, 2, 3, RFB_FLOAT64), 100000 / setup.width);
    expect_mean(found, *(const double *)value, 0.02, what);
}

static void expect_reference_mean(const char *kernel, const char *params, size_t width, double value)
{
    trial setup = {.kernel = kernel, .kernel_params = params, .sigma = 2, .dim = 3, .width = width};
    for_each_variant(setup, true, check_reference_mean, &value);
}

Test(unbiased, arc_cosine_kernels)
{
    expect_reference_mean("arccos", "order=0", 129, 0.550594);
    expect_reference_mean("arccos", "order=1", 129, 0.278996);
    expect_reference_mean("arccos", "order=2", 129, 0.351344);
}

Test(unbiased, polynomial_kernels)
{
    expect_reference_mean("polynomial", "degree=2", 64, 1.2321);
    expect_reference_mean("polynomial", "degree=2", 4, 1.2321); /* so narrow that tensorsketch takes the FFT */
    expect_reference_mean("polynomial", "degree=3;offset=0.5", 23, 0.61 * 0.61 * 0.61);
    expect_reference_mean("polynomial", "degree=1;offset=0", 23, 0.11);
}

Test(unbiased, laplacian_at_the_reference_rows)
{
    expect_reference_mean("laplacian", "", 129, 0.22313);
}

Test(table, every_kernel_has_a_plain_variant_that_is_unbiased_on_it)
{
    const rfb_kernel_type *type;
    for (size_t i = 0; (type = rfb_kernel_type_at(i)); i++) {
        trial setup = {rfb_plain_variant(type)->name, .kernel = type->name, .dim = 3, .width = 8};
        cr_expect(trial_describe(setup).traits & RFB_UNBIASED, "%s", type->name);
    }
}

/* For rows sigma / 4 apart, |z(x) - z(y)|^2 estimates 2 - 2k with a relative deviation of sqrt(2 / frequencies), here
 * 16%. That tells a column that counts from one that is dropped or wrongly scaled. */
static void expect_column_counts(trial setup, size_t column)
{
    rfb_matrix pair = zeros(2, setup.train.cols);
    rfb_set(pair, 1, column, 0.25);
    pair_estimate found = trial_estimate(setup, pair);
    double ratio = (found.diagonal - 2 * found.across) / (2 - 2 * exp(-1.0 / 32));
    cr_expect_float_eq(ratio, 1, 4.5 * 0.16, "%s at d = %zu: %g", setup.variant, pair.cols, ratio);
    free(pair.data);
}

Test(table, every_gaussian_variant_reads_its_first_and_last_column_around_each_limit_of_dimension)
{
    static const size_t dims[] = {1, 2, 41, 784, 1023, 1024, 1025, 3072};
    for (size_t i = 0; i < sizeof dims / sizeof *dims; i++) {
        /* A variant that adapts to the rows need serve only the columns in which they vary. */
        rfb_matrix train = normal_rows(160, dims[i], 1e-3, 1, 0);
        for (size_t row = 0; row < train.rows; row++) {
            rfb_set(train, row, 0, sin(2.3 * (double)row));
            rfb_set(train, row, dims[i] - 1, sin((double)row));
        }
        for (size_t k = 0; rfb_variant_at(k); k++) {
            trial setup = {.variant = rfb_variant_at(k)->name, .width = 160, .train = train};
            if (strcmp(first_kernel_for(setup.variant), "gaussian") != 0 || rfb_variant_at(k)->learns_kernel)
                continue;
            expect_column_counts(setup, 0);
            expect_column_counts(setup, dims[i] - 1);
        }
        free(train.data);
    }
}

static void check_width(trial setup, const void *data)
{
    rfb_matrix z = trial_features(setup, *(const rfb_matrix *)data);
    size_t unused = 0;
    for (size_t j = 0; j < z.cols; j++)
        unused += rfb_matrix_row(z, 0)[j] == 0 && rfb_matrix_row(z, 1)[j] == 0;
    cr_expect_eq(unused, 0, "%s at D = %zu", setup.variant, setup.width);
    free(z.data);
}

Test(table, no_width_is_rounded)
{
    static const size_t widths[] = {1, 100, 101};
    rfb_matrix train = normal_rows(101, 5, 1, 1, 0), x = normal_rows(2, 5, 1, 1, 1);
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        for_each_variant((trial){.width = widths[i], .train = train}, false, check_width, &x);
    free(train.data);
    free(x.data);
}

/* The kernel is 1 on the diagonal and 0 elsewhere, so each other pair's variance is 1 / D in either form. */
Test(table, a_heavy_tailed_spectrum_gives_the_error_of_theory)
{
    rfb_matrix pair = grid_rows(2, 0, 1000);
    for (int i = 0; i < 4; i++) {
        trial setup = {.variant = i / 2 ? "rff-paired" : "rff-offset", .kernel = "laplacian", .sigma = 1e-3};
        setup.dim = 1;
        setup.width = 16;
        setup.precision = i % 2 ? RFB_FLOAT32 : RFB_FLOAT64;
        double diagonal = i / 2 ? 0 : 0.5;
        expect_mean(mean_squared_errors(setup, pair, 4000), (1 + diagonal) / 2 / 16, 0.001, setup.variant);
    }
    free(pair.data);
}
