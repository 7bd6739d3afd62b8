#include "config/metric_options.h"
#include "config/value.h"
#include "measure/metric.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

static bool is_needed(const metric_info *metric, config_node *asked)
{
    for (size_t i = 0; i < node_length(asked); i++)
        if (g_strcmp0(node_item(asked, i)->text, metric->name) == 0)
            return true;
    return metric->is_standard || metric->accompanies;
}

/* Each once, though several metrics may declare one table. Without `asked`, those of every metric. */
static GPtrArray *list_options(config_node *asked)
{
    GPtrArray *all = g_ptr_array_new();
    for (metric_list metric = metrics_all(); *metric; metric++)
        for (const option_info *option = (*metric)->options; option && option->param.name; option++)
            if ((!asked || is_needed(*metric, asked)) && !g_ptr_array_find(all, option, NULL))
                g_ptr_array_add(all, (void *)option);
    return all;
}

void metric_options_list_keys(const char *block, GPtrArray *keys)
{
    g_autoptr(GPtrArray) all = list_options(NULL);
    for (size_t i = 0; i < all->len; i++) {
        const option_info *option = all->pdata[i];
        g_auto(GStrv) path = g_strsplit(option->param.name, ".", 2);
        const char *key = path[block ? 1 : 0];
        if ((!block || g_str_equal(block, path[0])) && !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
            g_ptr_array_add(keys, g_strdup(key));
    }
}

char **metric_options_defaults(config_node *asked)
{
    g_autoptr(GPtrArray) all = list_options(asked);
    char **defaults = g_new0(char *, all->len + 1);
    for (size_t i = 0, count = 0; i < all->len; i++) {
        const rfb_param *param = &((const option_info *)all->pdata[i])->param;
        g_auto(GStrv) path = g_strsplit(param->name, ".", 2);
        if (param->default_value)
            defaults[count++] = path[1] ? g_strdup_printf("%s: {%s: %s}", path[0], path[1], param->default_value)
                                        : g_strdup_printf("%s: %s", path[0], param->default_value);
    }
    return defaults;
}

static char *describe_range(const option_info *option)
{
    const rfb_param *param = &option->param;
    const char *noun = param->type == RFB_PARAM_INTEGER ? "whole number" : "number";
    if (param->low == 0 && param->above_low && isinf(param->high))
        return g_strdup_printf("a positive %s", noun);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "a %s", noun);
    if (isfinite(param->low))
        g_string_append_printf(text, " from %s%.15g", param->above_low ? "above " : "", param->low);
    if (isfinite(param->high))
        g_string_append_printf(text, " %s %s%.15g", isfinite(param->low) ? "to" : "up to",
                               option->below_high ? "below " : "", param->high);
    return g_string_free(text, false);
}

static bool read_value(const config_node *node, const char *key, const option_info *option, double *value,
                       GError **error)
{
    const rfb_param *param = &option->param;
    if (param->type == RFB_PARAM_BOOLEAN) {
        bool truth = false;
        bool valid = value_boolean(node, key, &truth, error);
        *value = truth;
        return valid;
    }
    if (param->type == RFB_PARAM_CHOICE) {
        size_t index = 0;
        bool valid = value_choice(node, key, key, param->choices, &index, error);
        *value = (double)index;
        return valid;
    }
    if (node->kind == NODE_SCALAR && text_to_real(node->text, value) &&
        (param->type == RFB_PARAM_REAL || *value == floor(*value)) &&
        (param->above_low ? *value > param->low : *value >= param->low) &&
        (option->below_high ? *value < param->high : *value <= param->high))
        return true;
    g_autofree char *expected = describe_range(option);
    return value_refuse(node, key, expected, error);
}

static bool read_values(config_node *node, const char *key, const option_info *option, option_set *options,
                        GError **error)
{
    size_t count = option->is_list ? node_length(node) : 1;
    g_autofree double *values = g_new(double, count);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_double_hash, g_double_equal);
    for (size_t i = 0; i < count; i++) {
        const config_node *item = option->is_list ? node_item(node, i) : node;
        if (!read_value(item, key, option, &values[i], error))
            return false;
        if (!g_hash_table_add(seen, &values[i]))
            return value_refuse_twice(item, key, error);
    }
    gsl_sort(values, 1, count);
    option_set_add(options, option->param.name, values, count);
    return value_check_list(node, key, error);
}

static bool check_block(const config_node *block, const char *name, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    metric_options_list_keys(name, keys);
    g_ptr_array_add(keys, NULL);
    return value_check_keys(block, name, (const char *const *)keys->pdata, error);
}

option_set *metric_options_read(const config_node *root, GError **error)
{
    g_autoptr(GPtrArray) all = list_options(NULL);
    g_autoptr(option_set) options = option_set_new();
    g_autofree config_node **nodes = g_new(config_node *, all->len);
    for (size_t i = 0; i < all->len; i++) {
        const option_info *option = all->pdata[i];
        g_auto(GStrv) path = g_strsplit(option->param.name, ".", 2);
        nodes[i] = node_get(root, path[0]);
        if (nodes[i] && path[1]) {
            if (!check_block(nodes[i], path[0], error))
                return NULL;
            nodes[i] = node_get(nodes[i], path[1]);
        }
        if (nodes[i] && !read_values(nodes[i], path[1] ? path[1] : path[0], option, options, error))
            return NULL;
    }
    for (size_t i = 0; i < all->len; i++) {
        const option_info *option = all->pdata[i];
        g_autofree char *conflict = nodes[i] && option->conflict ? option->conflict(options) : NULL;
        if (conflict) {
            error_at_position(error, nodes[i]->at, "%s", conflict);
            return NULL;
        }
    }
    return g_steal_pointer(&options);
}
