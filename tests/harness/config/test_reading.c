#include "support.h"

#include <locale.h>
#include <math.h>

#define LEAST "datasets: [digits]\nvariants: [rff-paired]\nD: [8]\n"

Test(config_reading, defaults)
{
    g_autoptr(sweep_config) config = config_accepted(LEAST);
    cr_expect_str_eq(config->name, "sweep");
    cr_assert_eq(config->kernel_count, 1);
    cr_expect_str_eq(config->kernels[0].type->name, "gaussian");
    cr_expect_str_eq(config->kernels[0].params, "sigma=median");
    cr_expect_eq(config->kernels[0].rule, SIGMA_MEDIAN);
    cr_assert_eq(config->seed_count, 10);
    cr_expect_eq(config->seeds[9], 9);
    cr_expect_eq(config->eval_points, 1000);
    size_t lambda_count;
    const double *lambdas = option_list(config->options, "ridge.lambda", &lambda_count);
    cr_assert_eq(lambda_count, 12);
    cr_expect(lambdas[0] == 1e-12 && lambdas[11] == 0.1);
    cr_expect_eq(option_number(config->options, "ridge.intercept"), 1);
    cr_expect_eq(option_number(config->options, "ridge.validation_fraction"), 0.2);
    cr_expect(config->precision_count == 1 && config->precisions[0] == RFB_FLOAT64);
    const char *const metrics[] = {"kernel_mse", "uniform_error", "ridge_test_error", "gram", "kernel_shape"};
    cr_assert_eq(metric_list_length(config->metrics), G_N_ELEMENTS(metrics));
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        cr_expect_str_eq(config->metrics[i]->name, metrics[i]);
    cr_expect(isnan(option_number(config->options, "spectral_lambda")));
}

Test(config_reading, lists_sweep_as_a_product_with_the_last_fastest)
{
    g_autoptr(sweep_config) config =
        config_accepted(LEAST "kernels: {name: matern, sigma_factor: [1, 2.50], nu: [0.5, 15e-1]}");
    const char *expected[] = {"nu=0.5;sigma=median;sigma_factor=1", "nu=1.5;sigma=median;sigma_factor=1",
                              "nu=0.5;sigma=median;sigma_factor=2.5", "nu=1.5;sigma=median;sigma_factor=2.5"};
    cr_assert_eq(config->kernel_count, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        cr_expect_str_eq(config->kernels[i].params, expected[i]);
    cr_expect(config->kernels[3].settings.values[0] == 1.5 && config->kernels[3].sigma_factor == 2.5);
}

Test(config_reading, bandwidths)
{
    g_autoptr(sweep_config) config = config_accepted(
        LEAST "kernels:\n- {name: gaussian, gamma: 0.125}\n- {name: gaussian, sigma: knn}\n"
              "- {name: gaussian, sigma: knn, neighbour: 7}\n- {name: cauchy, column_sigmas: [2, 3.0]}");
    const kernel_choice *kernels = config->kernels;
    cr_assert_eq(config->kernel_count, 4);
    cr_expect(kernels[0].rule == SIGMA_GIVEN && kernels[0].sigma == 2);
    cr_expect_str_eq(kernels[0].params, "gamma=0.125");
    cr_expect(kernels[1].rule == SIGMA_NEIGHBOUR && kernels[1].neighbour == 50 && kernels[2].neighbour == 7);
    cr_expect_str_eq(kernels[3].params, "sigma=1;column_sigmas=2,3");
    cr_expect(kernels[3].rule == SIGMA_GIVEN && kernels[3].sigma == 1 && kernels[3].column_sigmas[1] == 3);
}

Test(config_reading, data_set_params_show_paths_only_when_swept)
{
    g_autoptr(sweep_config) config =
        config_accepted("variants: rff-paired\nD: 8\ndatasets:\n"
                        "- {path: /x/wine.csv.gz, target: '2020.10', drop: [a, 'b;c'], splits: [4, 2]}\n"
                        "- {name: parts, path: [/x/y1/t.csv, /x/y2/t.csv], max_train: 1e3}\n");
    cr_assert_eq(config->dataset_count, 3);
    cr_expect_str_eq(config->datasets[0].name, "wine");
    cr_expect_str_eq(config->datasets[0].params, "target=2020.10;drop=a,b%3Bc");
    cr_expect(config->datasets[0].split_count == 2 && config->datasets[0].splits[0] == 4);
    cr_expect_str_eq(config->datasets[2].params, "path=y2/t.csv;max_train=1000");
}

Test(config_reading, a_sampler_takes_any_parameters_as_written)
{
    g_autoptr(sweep_config) config =
        config_accepted("datasets: digits\nD: 8\nvariants: {name: mine, z: [1.10, a b], k: 3}");
    cr_assert_eq(config->variant_count, 2);
    cr_expect_str_eq(config->variants[0].params, "k=3;z=1.10");
    cr_expect(
        g_strv_equal((const char *const *)config->variants[1].assignments, (const char *[]){"k=3", "z=a b", NULL}));
}

Test(config_reading, spellings_that_mean_the_same)
{
    const char *pairs[][2] = {
        {LEAST, "datasets: digits\nvariants: {name: rff-paired}\nD: 8\nkernels: gaussian"},
        {LEAST, "\xEF\xBB\xBF"
                "datasets: [digits]\r\nvariants: [rff-paired]\r\nD: [8]\r\n"},
        {LEAST, "---\n" LEAST "---\n"},
        {LEAST, "{\"datasets\": [\"digits\"], \"variants\": [\"rff-paired\"], \"D\": [8.0]}"},
        {LEAST "seeds: 3", LEAST "seeds: [0, 1, 2]"},
        {LEAST "ridge: {lambda: [1e-6, 1.0e3], intercept: false}",
         LEAST "ridge: {lambda: [1000, .000001], intercept: No}"},
        {LEAST "kernels: [&k {name: matern, nu: 2, sigma: 3}, {nu: 4, <<: [*k, {sigma: 5, sigma_factor: 6}]}]",
         LEAST "kernels: [{name: matern, nu: 2, sigma: 3}, {name: matern, nu: 4, sigma: 3, sigma_factor: 6}]"},
        {LEAST "kernels: {name: [cauchy, laplacian]}", LEAST "kernels: [cauchy, laplacian]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        expect_same_config(pairs[i][0], pairs[i][1]);
}

Test(config_reading, numbers_ignore_the_locale)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        cr_skip_test("the German locale is not installed");
    g_autoptr(sweep_config) config = config_accepted(LEAST "kernels: {name: matern, nu: 2.5, sigma: 1.5e-20}");
    cr_expect(config->kernels[0].sigma == 1.5e-20 && config->kernels[0].settings.values[0] == 2.5);
    cr_expect_str_eq(config->kernels[0].params, "nu=2.5;sigma=1.5e-20");
}

Test(config_reading, the_quick_start_is_built_in)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(sweep_config) config = config_load(NULL, config_test_registry(), &error);
    cr_assert(config, "%s", error->message);
    cr_expect_str_eq(config->name, "quickstart");
    cr_expect_null(config->path);
}
