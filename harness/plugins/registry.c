#include "plugins/registry.h"
#include "common/error.h"
#include "plugins/guard.h"
#include "plugins/plugin_file.h"
#include "plugins/sampler.h"

#include <string.h>

struct variant_registry {
    GPtrArray *entries;
    worker_pool *workers;
    double timeout_seconds;
};

static void entry_free(void *data)
{
    variant_entry *entry = data;
    if (entry->origin == ORIGIN_SAMPLER)
        sampler_variant_free(entry->variant);
    guard_remove(entry);
    g_free(entry->source);
    g_free(entry->digest);
    g_free(entry);
}

/* Names go into configs, results.csv and the names of files. */
static bool is_plain_name(const char *name)
{
    return g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}$", name, G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Takes the entry, even on failure. */
static bool add_entry(variant_registry *registry, variant_entry given, GError **error)
{
    variant_entry *entry = g_memdup2(&given, sizeof given);
    const char *name = entry->variant->name;
    const variant_entry *holder = variant_registry_find(registry, name);
    g_ptr_array_add(registry->entries, entry);
    if (!is_plain_name(name))
        return input_error(
            error,
            "%s: \"%s\" cannot name a variant; use up to 64 letters, digits and _ . + -, starting with a "
            "letter or digit",
            entry->source, name);
    if (holder && holder->origin != ORIGIN_BUILT_IN)
        return input_error(error, "two variants are named \"%s\", from %s and from %s; rename one or leave it out",
                           name, holder->source, entry->source);
    unsigned place;
    if (holder && g_ptr_array_find(registry->entries, holder, &place)) {
        entry->replaces_built_in = true;
        g_ptr_array_remove_index_fast(registry->entries, place); /* the last entry moves into its place */
    }
    return true;
}

static bool add_plugin(variant_registry *registry, const char *path, GError **error)
{
    g_autofree char *digest = plugin_file_digest(path, error);
    const rfb_variant *const *variants = digest ? plugin_file_load(path, error) : NULL;
    if (!variants)
        return false;
    for (; *variants; variants++)
        if (!add_entry(registry, (variant_entry){*variants, ORIGIN_PLUGIN, g_strdup(path), g_strdup(digest)}, error))
            return false;
    return true;
}

static bool add_sampler(variant_registry *registry, const char *argument, GError **error)
{
    const char *equals = strchr(argument, '=');
    if (!equals || equals == argument)
        return input_error(error, "--sampler %s: write NAME=COMMAND, as in --sampler 'mine=python3 draw.py'", argument);
    g_autofree char *name = g_strndup(argument, (size_t)(equals - argument));
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(equals + 1, NULL, NULL, &cause))
        return input_error(error, "--sampler %s: cannot split the command into words: %s", name, cause->message);
    return add_entry(registry, (variant_entry){sampler_variant_new(name), ORIGIN_SAMPLER, g_strdup(equals + 1)}, error);
}

static bool add_all(variant_registry *registry, char *const *plugins, char *const *samplers, GError **error)
{
    for (size_t i = 0; rfb_variant_at(i); i++)
        if (!add_entry(registry, (variant_entry){rfb_variant_at(i), ORIGIN_BUILT_IN}, error))
            return false;
    for (; plugins && *plugins; plugins++)
        if (!add_plugin(registry, *plugins, error))
            return false;
    for (; samplers && *samplers; samplers++)
        if (!add_sampler(registry, *samplers, error))
            return false;
    return true;
}

static variant_registry *empty_registry(char *const *plugins, char *const *samplers)
{
    variant_registry *registry = g_new0(variant_registry, 1);
    registry->entries = g_ptr_array_new_with_free_func(entry_free);
    registry->workers = worker_pool_new(plugins, samplers);
    return registry;
}

variant_registry *variant_registry_new_unguarded(char *const *plugins, char *const *samplers, GError **error)
{
    g_autoptr(variant_registry) registry = empty_registry(plugins, samplers);
    return add_all(registry, plugins, samplers, error) ? g_steal_pointer(&registry) : NULL;
}

variant_registry *variant_registry_new(char *const *plugins, char *const *samplers, GError **error)
{
    g_autoptr(variant_registry) registry = empty_registry(plugins, samplers);
    if (plugins && *plugins && !worker_pool_try(registry->workers, error))
        return NULL;
    if (!add_all(registry, plugins, samplers, error))
        return NULL;
    for (size_t i = 0; i < registry->entries->len; i++) {
        variant_entry *entry = registry->entries->pdata[i];
        if (entry->origin == ORIGIN_PLUGIN && !guard_install(entry, registry, error))
            return NULL;
    }
    return g_steal_pointer(&registry);
}

void variant_registry_free(variant_registry *registry)
{
    if (!registry)
        return;
    worker_pool_free(registry->workers);
    g_ptr_array_unref(registry->entries);
    g_free(registry);
}

void variant_registry_set_timeout(variant_registry *registry, double seconds)
{
    registry->timeout_seconds = seconds;
}

double variant_registry_timeout(const variant_registry *registry)
{
    return registry->timeout_seconds;
}

worker_pool *variant_registry_workers(const variant_registry *registry)
{
    return registry->workers;
}

const variant_entry *variant_registry_at(const variant_registry *registry, size_t index)
{
    return index < registry->entries->len ? registry->entries->pdata[index] : NULL;
}

const variant_entry *variant_registry_find(const variant_registry *registry, const char *name)
{
    const variant_entry *entry;
    for (size_t i = 0; (entry = variant_registry_at(registry, i)); i++)
        if (g_str_equal(entry->variant->name, name))
            return entry;
    return NULL;
}
