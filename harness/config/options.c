#include "config/options.h"
#include "config/metric_options.h"
#include "measure/metric.h"

#include <string.h>

static const char DEFAULTS[] = "kernels: [{name: gaussian, sigma: median}]\n"
                               "precision: float64\n"
                               "seeds: 10\n"
                               "metrics: [kernel_mse, uniform_error, ridge_test_error]\n"
                               "eval_points: 1000\n";

static const struct {
    const char *key, *example;
} REQUIRED[] = {{"datasets", "[digits]"}, {"variants", "[rff-paired]"}, {"D", "[64, 256]"}};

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
    static const char *const own_keys[] = {"datasets", "kernels",     "variants",  "D",     "seeds",
                                           "metrics",  "eval_points", "precision", "report"};
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(own_keys); i++)
        g_ptr_array_add(keys, g_strdup(own_keys[i]));
    metric_options_list_keys(NULL, keys);
    g_ptr_array_add(keys, NULL);
    if (!value_check_keys(root, "a config", (const char *const *)keys->pdata, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(REQUIRED); i++)
        if (!node_get(root, REQUIRED[i].key))
            return error_at_position(error, root->at, "the required key %s is missing; add a line such as %s: %s",
                                     REQUIRED[i].key, REQUIRED[i].key, REQUIRED[i].example);
    bool added = add_defaults(pool, root, DEFAULTS, error);
    g_auto(GStrv) more = added ? metric_options_defaults(node_get(root, "metrics")) : NULL;
    for (char **yaml = more; added && *yaml; yaml++)
        added = add_defaults(pool, root, *yaml, error);
    return added;
}

static bool read_width(const config_node *node, width_choice *width, GError **error)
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
        if (!read_width(node_item(list, i), width, error))
            return false;
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(2 * width->count + width->times_dim)))
            return value_refuse_twice(node_item(list, i), "D", error);
    }
    return value_check_list(list, "D", error);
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
    config->options = metric_options_read(root, error);
    if (!config->options)
        return false;
    uint64_t eval_points;
    if (!value_whole(node_get(root, "eval_points"), "eval_points", 1, G_MAXINT, &eval_points, error))
        return false;
    config->eval_points = eval_points;
    config->seeds = value_ids(node_get(root, "seeds"), "seeds", &config->seed_count, error);
    return config->seeds && read_widths(node_get(root, "D"), config, error) &&
           read_precisions(node_get(root, "precision"), config, error) &&
           read_metrics(node_get(root, "metrics"), config, error) &&
           report_block_read(root, &config->report_baseline, &config->report_select, error);
}
