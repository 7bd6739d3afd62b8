#include "config/options.h"
#include "measure/metric.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

static const char DEFAULTS[] = "kernels: [{name: gaussian, sigma: median}]\n"
                               "precision: float64\n"
                               "seeds: 10\n"
                               "metrics: [kernel_mse, uniform_error, ridge_test_error]\n"
                               "eval_points: 1000\n";

static const struct {
    const char *key, *example;
} REQUIRED[] = {{"datasets", "[digits]"}, {"variants", "[rff-paired]"}, {"D", "[64, 256]"}};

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

/* Refuses any key but `own_keys` and those of the metrics' options, inside the block `name` or (for NULL) at the top.
 */
static bool check_keys(const config_node *node, const char *name, const char **own_keys, GError **error)
{
    g_autoptr(GPtrArray) all = list_options(NULL), keys = g_ptr_array_new_null_terminated(1, g_free, true);
    for (; own_keys && *own_keys; own_keys++)
        g_ptr_array_add(keys, g_strdup(*own_keys));
    for (size_t i = 0; i < all->len; i++) {
        const option_info *option = all->pdata[i];
        g_auto(GStrv) path = g_strsplit(option->param.name, ".", 2);
        const char *key = path[name ? 1 : 0];
        if ((!name || g_str_equal(name, path[0])) && !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
            g_ptr_array_add(keys, g_strdup(key));
    }
    return value_check_keys(node, name ? name : "a config", (const char *const *)keys->pdata, error);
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

static bool read_metric_options(const config_node *root, option_set *options, GError **error)
{
    g_autoptr(GPtrArray) all = list_options(NULL);
    g_autofree config_node **nodes = g_new(config_node *, all->len);
    for (size_t i = 0; i < all->len; i++) {
        const option_info *option = all->pdata[i];
        g_auto(GStrv) path = g_strsplit(option->param.name, ".", 2);
        nodes[i] = node_get(root, path[0]);
        if (nodes[i] && path[1]) {
            if (!check_keys(nodes[i], path[0], NULL, error))
                return false;
            nodes[i] = node_get(nodes[i], path[1]);
        }
        if (nodes[i] && !read_values(nodes[i], path[1] ? path[1] : path[0], option, options, error))
            return false;
    }
    for (size_t i = 0; i < all->len; i++) {
        const option_info *option = all->pdata[i];
        g_autofree char *conflict = nodes[i] && option->conflict ? option->conflict(options) : NULL;
        if (conflict)
            return error_at_position(error, nodes[i]->at, "%s", conflict);
    }
    return true;
}

/* Errors about a default point at the mapping that left it out. */
static void move_to(config_node *node, node_position at)
{
    node->at = at;
    for (size_t i = 0; node->items && i < node->items->len; i++)
        move_to(node->items->pdata[i], at);
}

static void add_absent(config_node *mapping, const config_node *defaults)
{
    for (size_t i = 0; i < defaults->items->len; i++) {
        config_node *given = node_get(mapping, node_key(defaults, i)), *value = defaults->items->pdata[i];
        if (!given) {
            move_to(value, mapping->at);
            node_append(mapping, defaults->keys->pdata[i], value);
        } else if (given->kind == NODE_MAPPING && value->kind == NODE_MAPPING) {
            add_absent(given, value);
        }
    }
}

static bool add_defaults(GPtrArray *pool, config_node *root, const char *yaml, GError **error)
{
    const config_node *defaults = node_parse(pool, yaml, strlen(yaml), root->at.file, error);
    if (defaults)
        add_absent(root, defaults);
    return defaults != NULL;
}

bool options_complete(GPtrArray *pool, config_node *root, GError **error)
{
    const char *own_keys[] = {"datasets", "kernels",     "variants",  "D",      "seeds",
                              "metrics",  "eval_points", "precision", "report", NULL};
    if (!check_keys(root, NULL, own_keys, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(REQUIRED); i++)
        if (!node_get(root, REQUIRED[i].key))
            return error_at_position(error, root->at, "the required key %s is missing; add a line such as %s: %s",
                                     REQUIRED[i].key, REQUIRED[i].key, REQUIRED[i].example);
    if (!add_defaults(pool, root, DEFAULTS, error))
        return false;
    /* Metrics that do not run add nothing, so a new one changes no earlier config. */
    g_autoptr(GPtrArray) needed = list_options(node_get(root, "metrics"));
    for (size_t i = 0; i < needed->len; i++) {
        const rfb_param *param = &((const option_info *)needed->pdata[i])->param;
        if (!param->default_value)
            continue;
        g_auto(GStrv) path = g_strsplit(param->name, ".", 2);
        g_autofree char *yaml = path[1] ? g_strdup_printf("%s: {%s: %s}", path[0], path[1], param->default_value)
                                        : g_strdup_printf("%s: %s", path[0], param->default_value);
        if (!add_defaults(pool, root, yaml, error))
            return false;
    }
    return true;
}

bool options_read_width(const config_node *node, width_choice *width, GError **error)
{
    g_autofree char *text = g_strdup(node->kind == NODE_SCALAR ? node->text : "");
    width->times_dim = g_str_has_suffix(text, "d");
    if (width->times_dim)
        text[strlen(text) - 1] = '\0';
    if (text[0] == '0' && g_ascii_isdigit(text[1]))
        return error_at_position(error, node->at,
                                 "D has a leading zero; a comma separates values, so write 1024, not 1,024");
    uint64_t count = 1;
    if (!((width->times_dim && !*text) || text_to_whole(text, &count)) || count < 1 || count > G_MAXINT)
        return value_refuse(node, "D", "whole numbers from 1 to 2147483647, or multiples of d such as 2d", error);
    width->count = count;
    return true;
}

static bool read_widths(config_node *list, sweep_config *config, GError **error)
{
    config->width_count = node_length(list);
    config->widths = g_new0(width_choice, config->width_count);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < config->width_count; i++) {
        width_choice *width = &config->widths[i];
        if (!options_read_width(node_item(list, i), width, error))
            return false;
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(2 * width->count + width->times_dim)))
            return value_refuse_twice(node_item(list, i), "D", error);
    }
    return true;
}

/* The index in `names` of each item of a list without repeats. `indices` has room for one of each. */
static bool read_names(config_node *list, const char *key, const char *noun, const char *const *names, size_t *indices,
                       GError **error)
{
    for (size_t i = 0; i < node_length(list); i++) {
        const config_node *item = node_item(list, i);
        size_t index;
        if (!value_choice(item, key, noun, names, &index, error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (indices[j] == index)
                return value_refuse_twice(item, key, error);
        indices[i] = index;
    }
    return value_check_list(list, key, error);
}

static bool read_precisions(config_node *list, sweep_config *config, GError **error)
{
    const char *const names[] = {
        [RFB_FLOAT64] = rfb_precision_name(RFB_FLOAT64), [RFB_FLOAT32] = rfb_precision_name(RFB_FLOAT32), NULL};
    size_t indices[G_N_ELEMENTS(names)] = {0};
    if (!read_names(list, "precision", "precision", names, indices, error))
        return false;
    config->precision_count = node_length(list);
    config->precisions = g_new(rfb_precision, config->precision_count);
    for (size_t i = 0; i < config->precision_count; i++)
        config->precisions[i] = (rfb_precision)indices[i];
    return true;
}

static bool read_metrics(config_node *list, sweep_config *config, GError **error)
{
    size_t most = metric_list_length(metrics_all());
    g_autofree const char **names = g_new0(const char *, most + 1);
    g_autofree size_t *indices = g_new0(size_t, most);
    for (size_t i = 0, count = 0; i < most; i++)
        if (!metrics_all()[i]->accompanies)
            names[count++] = metrics_all()[i]->name;
    if (!read_names(list, "metrics", "metric", names, indices, error))
        return false;
    g_autofree const metric_info **asked = g_new0(const metric_info *, most + 1);
    for (size_t i = 0; i < node_length(list); i++)
        asked[i] = metric_named(names[indices[i]]);
    config->metrics = metric_list_complete(asked);
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++)
        config->phase_metrics[phase] = metric_list_in_phase(config->metrics, phase);
    return true;
}

bool options_read(const config_node *root, sweep_config *config, GError **error)
{
    config->options = option_set_new();
    uint64_t eval_points;
    if (!read_metric_options(root, config->options, error) ||
        !value_whole(node_get(root, "eval_points"), "eval_points", 1, G_MAXINT, &eval_points, error))
        return false;
    config->eval_points = eval_points;
    config->seeds = value_ids(node_get(root, "seeds"), "seeds", &config->seed_count, error);
    return config->seeds && read_widths(node_get(root, "D"), config, error) &&
           read_precisions(node_get(root, "precision"), config, error) &&
           read_metrics(node_get(root, "metrics"), config, error);
}
