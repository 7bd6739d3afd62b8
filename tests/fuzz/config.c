/* Parts: a YAML config; then, if wanted, the text of --where, and key=value;key=value settings. */
#include "config/config.h"
#include "fuzz.h"
#include "measure/metric.h"
#include "model/where.h"

#include <math.h>
#include <string.h>

enum { DIM = 4 };

static const char PATH[] = "/nonexistent/sweep.yaml";

static void append_settings(GString *out, const rfb_param *params, const rfb_settings *settings)
{
    for (size_t i = 0; params && params[i].name; i++)
        g_string_append_printf(out, " %a", settings->values[i]);
}

/* Everything in a config that decides a result. */
static char *meaning_of(const sweep_config *config)
{
    GString *out = g_string_new(NULL);
    for (const dataset_choice *data = config->datasets; data < config->datasets + config->dataset_count; data++) {
        g_autofree char *fingerprint = dataset_spec_fingerprint(data->spec);
        g_string_append_printf(out, "\n%s %s %s %zu", data->name, data->params, fingerprint, data->split_count);
    }
    for (const kernel_choice *kernel = config->kernels; kernel < config->kernels + config->kernel_count; kernel++) {
        g_string_append_printf(out, "\n%s %s %d %a %zu %a", kernel->type->name, kernel->params, kernel->rule,
                               kernel->sigma, kernel->neighbour, kernel->sigma_factor);
        append_settings(out, kernel->type->params, &kernel->settings);
        for (size_t i = 0; i < kernel->column_sigma_count; i++)
            g_string_append_printf(out, " %a", kernel->column_sigmas[i]);
    }
    for (const variant_choice *each = config->variants; each < config->variants + config->variant_count; each++) {
        g_string_append_printf(out, "\n%s %s", each->entry->variant->name, each->params);
        append_settings(out, each->entry->variant->params, &each->settings);
    }
    for (size_t i = 0; i < config->precision_count; i++)
        g_string_append_printf(out, "\n%s", rfb_precision_name(config->precisions[i]));
    for (size_t i = 0; i < config->width_count; i++)
        g_string_append_printf(out, "\nD %zu %d", config->widths[i].count, config->widths[i].times_dim);
    g_autoptr(GVariant) options = g_variant_ref_sink(option_set_to_variant(config->options));
    g_variant_print_string(options, out, false);
    for (metric_list metric = config->metrics; *metric; metric++)
        g_string_append_printf(out, " %s", (*metric)->name);
    g_string_append_printf(out, "\n%zu", config->eval_points);
    return g_string_free(out, false);
}

static void check_resolved(const sweep_config *config)
{
    g_autoptr(GError) error = NULL;
    const char *text = config->resolved_yaml;
    g_autoptr(sweep_config) again = config_parse(text, strlen(text), "/elsewhere/config.yaml", fuzz_registry(), &error);
    g_assert_no_error(error);
    g_autofree char *meaning = meaning_of(config), *meaning_again = meaning_of(again);
    g_assert_cmpstr(meaning, ==, meaning_again);
    g_assert(config->seed_count == again->seed_count &&
             memcmp(config->seeds, again->seeds, config->seed_count * sizeof *config->seeds) == 0);
    g_assert_cmpstr(text, ==, again->resolved_yaml);
}

static bool check_where(const sweep_config *config, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) where = where_parse(text, config, &error);
    const dataset_choice *data = where ? where_find_dataset(where, config, &error) : NULL;
    g_auto(width_grid) widths = width_grid_resolve(config, DIM);
    grid_index cell = {0};
    if (!fuzz_outcome(data && where_find_row(where, config, data, &widths, &cell, &error), &error))
        return false;
    g_assert(grid_row(config, &widths, cell) < grid_row_count(config, data, &widths));
    return true;
}

static bool check_settings(const rfb_param *params, const char *text)
{
    rfb_settings settings;
    rfb_error error = {0};
    if (rfb_settings_parse(params, text, &settings, &error) != RFB_OK) {
        g_assert(*error.message);
        return false;
    }
    for (size_t i = 0; params && params[i].name; i++) {
        double value = settings.values[i];
        if (isnan(value))
            g_assert(!params[i].default_value);
        else if (params[i].type == RFB_PARAM_INTEGER || params[i].type == RFB_PARAM_REAL)
            g_assert(isfinite(value) && value >= params[i].low && value <= params[i].high);
    }
    return true;
}

bool fuzz_target(GBytes *input)
{
    g_autoptr(GPtrArray) parts = fuzz_parts(input, 3);
    g_autofree char *where = fuzz_text(parts->pdata[1]), *settings = fuzz_text(parts->pdata[2]);
    size_t length = 0;
    const char *text = g_bytes_get_data(parts->pdata[0], &length);
    g_autoptr(GError) error = NULL;
    g_autoptr(sweep_config) config = config_parse(length ? text : "", length, PATH, fuzz_registry(), &error);
    g_assert(config || (error && g_str_has_prefix(error->message, PATH)));
    if (!fuzz_outcome(config != NULL, &error))
        return false;
    check_resolved(config);
    bool names_cell = !*where || check_where(config, where);
    bool suits_kernel = check_settings(config->kernels->type->params, settings);
    bool suits_variant = check_settings(config->variants->entry->variant->params, settings);
    return names_cell && (suits_kernel || suits_variant);
}
