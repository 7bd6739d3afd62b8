#include "measure/option.h"

#include <math.h>
#include <string.h>

/* A set is the head of a list, in the order of the keys. */
struct option_set {
    char *key;
    double *values;
    size_t count;
    option_set *next;
};

option_set *option_set_new(void)
{
    return g_new0(option_set, 1);
}

void option_set_free(option_set *options)
{
    if (!options)
        return;
    option_set_free(options->next);
    g_free(options->key);
    g_free(options->values);
    g_free(options);
}

void option_set_add(option_set *options, const char *key, const double *values, size_t count)
{
    option_set *before = options;
    while (before->next && strcmp(before->next->key, key) < 0)
        before = before->next;
    option_set entry = {g_strdup(key), g_memdup2(values, count * sizeof *values), count, before->next};
    before->next = g_memdup2(&entry, sizeof entry);
}

const double *option_list(const option_set *options, const char *key, size_t *count)
{
    const option_set *entry = options->next;
    while (entry && !g_str_equal(entry->key, key))
        entry = entry->next;
    *count = entry ? entry->count : 0;
    return entry ? entry->values : NULL;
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
    for (const option_set *entry = options->next; entry; entry = entry->next)
        g_variant_builder_add(
            &builder, "{s@ad}", entry->key,
            g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, entry->values, entry->count, sizeof(double)));
    return g_variant_builder_end(&builder);
}

option_set *option_set_from_variant(GVariant *variant)
{
    option_set *options = option_set_new();
    GVariantIter entries;
    g_variant_iter_init(&entries, variant);
    const char *key;
    GVariant *list;
    while (g_variant_iter_loop(&entries, "{&s@ad}", &key, &list)) {
        gsize count;
        const double *values = g_variant_get_fixed_array(list, &count, sizeof(double));
        option_set_add(options, key, values, count);
    }
    return options;
}
