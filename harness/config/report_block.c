#include "common/params.h"
#include "config/options.h"

static bool read_select(config_node *list, char **select, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < node_length(list); i++) {
        if (!value_check_scalar(node_item(list, i), "select", error))
            return false;
        g_string_append_printf(names, "%s%s", i ? "," : "", node_item(list, i)->text);
    }
    if (names->len)
        *select = g_strdup(names->str);
    return true;
}

bool report_block_read(const config_node *root, char **baseline, char **select, GError **error)
{
    const config_node *block = root->kind == NODE_MAPPING ? node_get(root, "report") : NULL;
    if (!block)
        return true;
    if (!value_check_keys(block, "report", (const char *[]){"baseline", "select", NULL}, error))
        return false;
    config_node *variant = node_get(block, "baseline"), *names = node_get(block, "select");
    if (variant && !value_check_scalar(variant, "baseline", error))
        return false;
    if (variant)
        *baseline = g_strdup(variant->text);
    return !names || read_select(names, select, error);
}

static bool check_baseline(const config_node *baseline, const sweep_config *config, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, g_free, true);
    for (size_t i = 0; i < config->variant_count; i++) {
        const char *name = config->variants[i].entry->variant->name;
        g_ptr_array_add(labels, params_label(name, config->variants[i].params));
        if (g_str_equal(baseline->text, name) || g_str_equal(baseline->text, labels->pdata[i]))
            return true;
    }
    return value_refuse_name(baseline, "baseline", (const char *const *)labels->pdata, error);
}

static void add_keys(GPtrArray *keys, const char *params)
{
    for (const char *key, *value; params_next(&params, &key, &value);)
        if (!g_ptr_array_find(keys, key, NULL))
            g_ptr_array_add(keys, (void *)key);
}

static bool check_select(config_node *names, const sweep_config *config, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, NULL, true);
    for (size_t i = 0; i < config->kernel_count; i++)
        add_keys(keys, config->kernels[i].params);
    for (size_t i = 0; i < config->variant_count; i++)
        add_keys(keys, config->variants[i].params);
    for (size_t i = 0; i < node_length(names); i++)
        if (!g_strv_contains((const char *const *)keys->pdata, node_item(names, i)->text))
            return value_refuse_name(node_item(names, i), "parameter to select", (const char *const *)keys->pdata,
                                     error);
    return true;
}

bool report_block_check(const config_node *root, const sweep_config *config, GError **error)
{
    const config_node *block = node_get(root, "report");
    return (!config->report_baseline || check_baseline(node_get(block, "baseline"), config, error)) &&
           (!config->report_select || check_select(node_get(block, "select"), config, error));
}
