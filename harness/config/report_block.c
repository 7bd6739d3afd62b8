#include "config/report_block.h"
#include "common/params.h"
#include "config/options.h"
#include "measure/metric.h"

static const config_node *block_of(const config_node *root)
{
    return root->kind == NODE_MAPPING ? node_get(root, "report") : NULL;
}

static bool read_text(const config_node *block, const char *key, char **text, GError **error)
{
    const config_node *node = node_get(block, key);
    if (node && !value_check_scalar(node, key, error))
        return false;
    *text = node ? g_strdup(node->text) : NULL;
    return true;
}

static bool read_texts(const config_node *block, const char *key, GStrv *texts, GError **error)
{
    config_node *list = node_get(block, key);
    size_t count = list ? node_length(list) : 0;
    *texts = count ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!value_check_scalar(node_item(list, i), key, error))
            return false;
        (*texts)[i] = g_strdup(node_item(list, i)->text);
    }
    return true;
}

static bool read_switch(const config_node *block, const char *key, bool *value, GError **error)
{
    return !node_get(block, key) || value_boolean(node_get(block, key), key, value, error);
}

/* Marks the score or cost of that name, or all those of the metric of that name. */
static bool mark_columns(const config_node *name, metric_list metrics, bool *marked, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    bool known = false;
    for (; *metrics; metrics++) {
        for (const column_info *column = metric_columns(*metrics); column->name; column++) {
            if (column->role != ROLE_SCORE && column->role != ROLE_COST)
                continue;
            g_ptr_array_add(names, (void *)column->name);
            if (g_str_equal(name->text, column->name) || g_str_equal(name->text, (*metrics)->name))
                known = marked[column_named(column->name)] = true;
        }
    }
    return known || value_refuse_name(name, "metric to show", (const char *const *)names->pdata, error);
}

static bool read_metrics(config_node *list, metric_list metrics, report_block *self, GError **error)
{
    self->metrics = g_new0(bool, column_count());
    for (size_t i = 0; i < node_length(list); i++)
        if (!value_check_scalar(node_item(list, i), "metrics", error) ||
            !mark_columns(node_item(list, i), metrics, self->metrics, error))
            return false;
    return value_check_list(list, "metrics", error);
}

static bool read_widths(config_node *list, report_block *self, GError **error)
{
    self->widths = g_array_set_size(g_array_new(false, true, sizeof(width_choice)), (guint)node_length(list));
    for (size_t i = 0; i < node_length(list); i++)
        if (!options_read_width(node_item(list, i), &g_array_index(self->widths, width_choice, i), error))
            return false;
    return value_check_list(list, "D", error);
}

static bool read_block(const config_node *block, metric_list metrics, report_block *self, GError **error)
{
    static const char *const keys[] = {"baseline",  "select", "variants", "metrics",  "D",
                                       "highlight", "titles", "slopes",   "D_needed", NULL};
    bool titles = true;
    if (!value_check_keys(block, "report", keys, error) || !read_switch(block, "titles", &titles, error))
        return false;
    self->without_titles = !titles;
    return read_text(block, "baseline", &self->baseline, error) &&
           read_text(block, "highlight", &self->highlight, error) &&
           read_texts(block, "select", &self->select, error) && read_texts(block, "variants", &self->variants, error) &&
           read_switch(block, "slopes", &self->slopes, error) &&
           read_switch(block, "D_needed", &self->widths_needed, error) &&
           (!node_get(block, "metrics") || read_metrics(node_get(block, "metrics"), metrics, self, error)) &&
           (!node_get(block, "D") || read_widths(node_get(block, "D"), self, error));
}

bool report_block_load(const char *path, report_block *block, GError **error)
{
    size_t length;
    g_autofree char *text = config_read_file(path, &length, error);
    g_autoptr(GPtrArray) pool = node_pool_new();
    const config_node *root = text ? node_parse(pool, text, length, path, error) : NULL;
    return root && (!block_of(root) || read_block(block_of(root), metrics_all(), block, error));
}

void report_block_clear(report_block *block)
{
    g_free(block->baseline);
    g_free(block->highlight);
    g_strfreev(block->select);
    g_strfreev(block->variants);
    g_free(block->metrics);
    g_clear_pointer(&block->widths, g_array_unref);
}

/* `names` is a set. */
static bool check_names(config_node *list, const char *noun, GHashTable *names, GError **error)
{
    for (size_t i = 0; list && i < node_length(list); i++) {
        if (g_hash_table_contains(names, node_item(list, i)->text))
            continue;
        g_autofree const char **known = (const char **)g_hash_table_get_keys_as_array(names, NULL);
        return value_refuse_name(node_item(list, i), noun, known, error);
    }
    return true;
}

static bool check_variants(const config_node *block, const sweep_config *config, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < config->variant_count; i++) {
        const char *name = config->variants[i].entry->variant->name, *params = config->variants[i].params;
        g_hash_table_add(names, g_strdup(name));
        g_hash_table_add(names, params_label(name, params));
        g_hash_table_add(names, params_brief_label(name, params));
    }
    for (guint i = 0; i < config->labels->len; i++) {
        const manifest_label *given = &g_array_index(config->labels, manifest_label, i);
        if (g_str_equal(given->section, "variants"))
            g_hash_table_add(names, g_strdup(given->label));
    }
    return check_names(node_get(block, "baseline"), "baseline", names, error) &&
           check_names(node_get(block, "highlight"), "variant to highlight", names, error) &&
           check_names(node_get(block, "variants"), "variant to show", names, error);
}

static void add_keys(GHashTable *keys, const char *params)
{
    for (const char *key, *value; params_next(&params, &key, &value);)
        g_hash_table_add(keys, (void *)key);
}

static bool check_select(config_node *names, const sweep_config *config, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; names && i < config->kernel_count; i++)
        add_keys(keys, config->kernels[i].params);
    for (size_t i = 0; names && i < config->variant_count; i++)
        add_keys(keys, config->variants[i].params);
    return check_names(names, "parameter to select", keys, error);
}

static bool check_widths(config_node *list, const GArray *widths, const sweep_config *config, GError **error)
{
    for (guint i = 0; widths && i < widths->len; i++) {
        width_choice wanted = g_array_index(widths, width_choice, i);
        bool found = false;
        for (size_t j = 0; j < config->width_count; j++)
            found |= config->widths[j].count == wanted.count && config->widths[j].times_dim == wanted.times_dim;
        if (!found)
            return value_refuse(node_item(list, i), "the report's D", "values of this config's D", error);
    }
    return true;
}

bool report_block_check(const config_node *root, const sweep_config *config, GError **error)
{
    const config_node *block = block_of(root);
    g_auto(report_block) given = {0};
    return !block || (read_block(block, config->metrics, &given, error) && check_variants(block, config, error) &&
                      check_select(node_get(block, "select"), config, error) &&
                      check_widths(node_get(block, "D"), given.widths, config, error));
}
