#ifndef TESTS_CONFIG_SUPPORT_H
#define TESTS_CONFIG_SUPPORT_H

#include "config/config.h"
#include "measure/metric.h"

#include <criterion/criterion.h>
#include <string.h>

/* The built-ins, and a sampler called `mine`. */
static inline const variant_registry *config_test_registry(void)
{
    static variant_registry *registry;
    if (!registry)
        registry = variant_registry_new((guest_sources){.samplers = (char *[]){"mine=true", NULL}}, 0, NULL);
    return registry;
}

static inline sweep_config *config_try(const char *text, size_t length, GError **error)
{
    return config_parse(text, length, "sweep.yaml", config_test_registry(), error);
}

static inline sweep_config *config_accepted(const char *text)
{
    g_autoptr(GError) error = NULL;
    sweep_config *config = config_try(text, strlen(text), &error);
    cr_assert(config, "%s\n%s", error->message, text);
    return config;
}

/* Everything in a config that can reach results.csv or the report, as text. */
static inline char *config_meaning(const sweep_config *config)
{
    GString *out = g_string_new(NULL);
    for (const dataset_choice *data = config->datasets; data < config->datasets + config->dataset_count; data++) {
        g_autofree char *fingerprint = dataset_spec_fingerprint(data->spec);
        g_string_append_printf(out, "%s|%s|%s|", data->name, data->params, fingerprint);
        for (size_t i = 0; i < data->split_count; i++)
            g_string_append_printf(out, "%zu,", (size_t)data->splits[i]);
    }
    for (const kernel_choice *kernel = config->kernels; kernel < config->kernels + config->kernel_count; kernel++)
        g_string_append_printf(out, "\n%s|%s|%d|%a|%a|%zu", kernel->type->name, kernel->params, kernel->rule,
                               kernel->sigma, kernel->sigma_factor, kernel->neighbour);
    for (size_t i = 0; i < config->variant_count; i++)
        g_string_append_printf(out, "\n%s|%s", config->variants[i].entry->variant->name, config->variants[i].params);
    for (size_t i = 0; i < config->width_count; i++)
        g_string_append_printf(out, " D%zu%s", config->widths[i].count, config->widths[i].times_dim ? "d" : "");
    for (size_t i = 0; i < config->seed_count; i++)
        g_string_append_printf(out, " s%zu", (size_t)config->seeds[i]);
    for (size_t i = 0; i < config->precision_count; i++)
        g_string_append_printf(out, " %s", rfb_precision_name(config->precisions[i]));
    g_autoptr(GVariant) options = g_variant_ref_sink(option_set_to_variant(config->options));
    g_variant_print_string(options, out, false);
    for (metric_list metric = config->metrics; *metric; metric++)
        g_string_append_printf(out, " %s", (*metric)->name);
    g_string_append_printf(out, "\n%zu", config->eval_points);
    return g_string_free(out, false);
}

static inline void expect_same_config(const char *first, const char *second)
{
    g_autoptr(sweep_config) a = config_accepted(first);
    g_autoptr(sweep_config) b = config_accepted(second);
    g_autofree char *meaning_a = config_meaning(a), *meaning_b = config_meaning(b);
    cr_expect_str_eq(meaning_a, meaning_b, "%s\n%s\n%s\n%s", first, second, meaning_a, meaning_b);
}

#endif
