#include "measure/option.h"

#include <math.h>

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return g_strcmp0(a, b);
}

option_set *option_set_new(void)
{
    return g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_bytes_unref);
}

void option_set_add(option_set *options, const char *key, const double *values, size_t count)
{
    g_tree_insert(options, g_strdup(key), g_bytes_new(values, count * sizeof *values));
}

const double *option_list(const option_set *options, const char *key, size_t *count)
{
    GBytes *values = g_tree_lookup((GTree *)options, key);
    *count = values ? g_bytes_get_size(values) / sizeof(double) : 0;
    return values ? g_bytes_get_data(values, NULL) : NULL;
}

double option_number(const option_set *options, const char *key)
{
    size_t count;
    const double *values = option_list(options, key, &count);
    return count ? values[0] : NAN;
}

GVariant *option_set_to_variant(const option_set *options)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(OPTION_SET_TYPE));
    for (GTreeNode *node = g_tree_node_first((GTree *)options); node; node = g_tree_node_next(node))
        g_variant_builder_add(&builder, "{s@ad}", g_tree_node_key(node),
                              g_variant_new_from_bytes(G_VARIANT_TYPE("ad"), g_tree_node_value(node), true));
    return g_variant_builder_end(&builder);
}

option_set *option_set_from_variant(GVariant *variant)
{
    option_set *options = option_set_new();
    GVariantIter entries;
    g_variant_iter_init(&entries, variant);
    const char *key;
    GVariant *list;
    while (g_variant_iter_loop(&entries, "{&s@ad}", &key, &list))
        option_set_add(options, key, g_variant_get_data(list), g_variant_n_children(list));
    return options;
}
