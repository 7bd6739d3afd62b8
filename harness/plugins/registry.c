#include "plugins/registry.h"

#include "common/digest.h"
#include "common/error.h"
#include "plugins/proxy.h"
#include "plugins/sampler.h"

#include <dlfcn.h>
#include <string.h>

const char *variant_origin_name(variant_origin origin)
{
    static const char *const names[] = {[ORIGIN_BUILT_IN] = "built-in",
                                        [ORIGIN_PLUGIN] = "plugin",
                                        [ORIGIN_SAMPLER] = "sampler",
                                        [ORIGIN_PYTHON] = "python"};
    return names[origin];
}

bool variant_runs_in_worker(const variant_entry *entry)
{
    return entry->origin == ORIGIN_PLUGIN || entry->origin == ORIGIN_PYTHON;
}

static bool check_params(const char *path, const rfb_variant *variant, GError **error)
{
    const rfb_param *params = variant->params;
    for (size_t i = 0; params && params[i].name; i++) {
        const char *name = params[i].name, *fault = NULL;
        rfb_settings settings = {{0}};
        rfb_error cause;
        if (i == RFB_MAX_PARAMS)
            return input_error(error, "%s: variant \"%s\" has over %d parameters; end the table with a NULL name", path,
                               variant->name, RFB_MAX_PARAMS);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_str_equal(params[earlier].name, name))
                fault = "it is declared twice";
        if (!g_regex_match_simple("^(?!name$)[A-Za-z_][A-Za-z0-9_-]*$", name, G_REGEX_DOLLAR_ENDONLY, 0))
            fault = "a config could not set it; use letters, digits and _, and not the word \"name\"";
        else if (!params[i].summary)
            fault = "it has no `summary`";
        else if (params[i].type == RFB_PARAM_CHOICE && !(params[i].choices && params[i].choices[0]))
            fault = "it has no `choices`";
        else if (params[i].default_value &&
                 rfb_settings_set(params, &settings, name, params[i].default_value, &cause) != RFB_OK)
            fault = cause.message;
        if (fault)
            return input_error(error, "%s: variant \"%s\" declares the parameter \"%s\" wrongly: %s", path,
                               variant->name, name, fault);
    }
    return true;
}

static bool check_variant(const char *path, const rfb_variant *variant, GError **error)
{
    if (!variant->name)
        return input_error(error, "%s: a variant has no `name`; set it in its rfb_variant", path);
    const char *missing = !variant->describe    ? "describe"
                          : !variant->fit       ? "fit"
                          : !variant->transform ? "transform"
                                                : NULL;
    if (missing)
        return input_error(error, "%s: variant \"%s\" has no `%s` hook; set describe, fit and transform", path,
                           variant->name, missing);
    return check_params(path, variant, error);
}

static bool check_table(const char *path, const rfb_plugin *table, GError **error)
{
    if (!table)
        return input_error(error, "%s: not a plugin: it must export `const rfb_plugin rfb_plugin_table`", path);
    if (table->abi < 1 || table->abi > RFB_ABI)
        return input_error(error,
                           "%s: built for plugin ABI %u, but this program has ABI %d; rebuild it with these headers",
                           path, table->abi, RFB_ABI);
    if (!table->variants || !table->variants[0])
        return input_error(error, "%s: `rfb_plugin_table` lists no variants", path);
    for (size_t i = 0; table->variants[i]; i++)
        if (!check_variant(path, table->variants[i], error))
            return false;
    return true;
}

/* The variants of ABI 1 end before `cost`, but a built-in that a plugin lists is whole. */
static const rfb_variant *copy_variant(const rfb_variant *given, unsigned abi)
{
    bool is_whole = abi > 1 || given == rfb_variant_find(given->name);
    rfb_variant *copy = memcpy(g_new0(rfb_variant, 1), given, is_whole ? sizeof *given : offsetof(rfb_variant, cost));
    if (!copy->summary)
        copy->summary = "";
    if (!copy->citation)
        copy->citation = "";
    return copy;
}

static void entry_free(void *data)
{
    variant_entry *entry = data;
    if (entry->origin != ORIGIN_BUILT_IN)
        g_free((rfb_variant *)entry->variant);
    g_clear_pointer(&entry->proxy, variant_proxy_free);
    g_clear_pointer(&entry->python, python_class_free);
    g_free(entry->source);
    g_free(entry->digest);
    g_free(entry);
}

/* Takes the entry, even on failure. */
static bool add_entry(variant_registry *registry, variant_entry given, GError **error)
{
    variant_entry *entry = g_memdup2(&given, sizeof given);
    const char *name = entry->variant->name;
    const variant_entry *holder = variant_registry_find(registry, name);
    g_ptr_array_add(registry->entries, entry);
    /* Names go into configs, results.csv and the names of files. */
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}$", name, G_REGEX_DOLLAR_ENDONLY, 0))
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

/* The plugin stays loaded for the life of the process. */
static bool add_plugin(variant_registry *registry, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return input_error(error, "%s: no such file; --plugin takes the path of a shared object", path);
    g_autofree char *digest = digest_file(path, error);
    if (!digest)
        return false;
    /* The loader would search the system's folders for a bare name. */
    g_autofree char *located = g_path_is_absolute(path) ? g_strdup(path) : g_strconcat("./", path, NULL);
    void *library = dlopen(located, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return input_error(error, "%s: cannot load it as a plugin (%s); build it with `cc -shared -fPIC`", path,
                           dlerror());
    const rfb_plugin *table = dlsym(library, "rfb_plugin_table");
    if (!check_table(path, table, error))
        return false;
    for (size_t i = 0; table->variants[i]; i++) {
        const rfb_variant *variant = copy_variant(table->variants[i], table->abi);
        if (!add_entry(registry, (variant_entry){variant, ORIGIN_PLUGIN, g_strdup(path), g_strdup(digest)}, error))
            return false;
    }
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

static bool add_class(variant_registry *registry, const char *argument, GError **error)
{
    const char *equals = strchr(argument, '='), *colon = strrchr(argument, ':');
    if (!equals || equals == argument || !colon || colon <= equals + 1 || !colon[1])
        return input_error(error, "--python %s: write NAME=MODULE:CLASS or NAME=FILE.py:CLASS, as in mine=mine.py:Mine",
                           argument);
    g_autofree char *name = g_strndup(argument, (size_t)(equals - argument));
    variant_entry entry = {python_variant_new(name), ORIGIN_PYTHON, g_strdup(equals + 1),
                           .python = python_class_new(equals + 1)};
    return add_entry(registry, entry, error);
}

/* The worker that imports the class goes on to run its passes. */
static bool learn_class(variant_registry *registry, variant_entry *entry, GError **error)
{
    g_autofree char *declaration = worker_pool_import(registry->workers, entry, error);
    if (!declaration || !python_class_declare(entry->python, declaration, error)) {
        g_prefix_error(error, "--python %s=%s: ", entry->variant->name, entry->source);
        return false;
    }
    entry->digest = g_strdup(python_class_digest(entry->python));
    ((rfb_variant *)entry->variant)->summary = python_class_summary(entry->python);
    return true;
}

static bool add_all(variant_registry *registry, guest_sources guests, GError **error)
{
    for (size_t i = 0; rfb_variant_at(i); i++)
        if (!add_entry(registry, (variant_entry){rfb_variant_at(i), ORIGIN_BUILT_IN}, error))
            return false;
    for (char **plugins = guests.plugins; plugins && *plugins; plugins++)
        if (!add_plugin(registry, *plugins, error))
            return false;
    for (char **samplers = guests.samplers; samplers && *samplers; samplers++)
        if (!add_sampler(registry, *samplers, error))
            return false;
    for (char **classes = guests.classes; classes && *classes; classes++)
        if (!add_class(registry, *classes, error))
            return false;
    return true;
}

static variant_registry *empty_registry(guest_sources guests, double timeout_seconds)
{
    variant_registry *registry = g_new0(variant_registry, 1);
    registry->entries = g_ptr_array_new_with_free_func(entry_free);
    registry->workers = worker_pool_new(guests, timeout_seconds);
    return registry;
}

variant_registry *variant_registry_new_in_worker(guest_sources guests, GError **error)
{
    g_autoptr(variant_registry) registry = empty_registry(guests, 0);
    return add_all(registry, guests, error) ? g_steal_pointer(&registry) : NULL;
}

variant_registry *variant_registry_new(guest_sources guests, double timeout_seconds, GError **error)
{
    g_autoptr(variant_registry) registry = empty_registry(guests, timeout_seconds);
    if (guests.plugins && *guests.plugins && !worker_pool_try(registry->workers, error))
        return NULL;
    if (!add_all(registry, guests, error))
        return NULL;
    for (size_t i = 0; i < registry->entries->len; i++) {
        variant_entry *entry = registry->entries->pdata[i];
        if (entry->origin == ORIGIN_PLUGIN)
            entry->proxy = variant_proxy_new(entry, registry->workers);
        if (entry->python)
            python_class_limit(entry->python, timeout_seconds);
        if (entry->python && !learn_class(registry, entry, error))
            return NULL;
    }
    return g_steal_pointer(&registry);
}

void variant_registry_free(variant_registry *registry)
{
    worker_pool_free(registry->workers);
    g_ptr_array_unref(registry->entries);
    g_free(registry);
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

const char **variant_registry_names(const variant_registry *registry)
{
    const char **names = g_new0(const char *, registry->entries->len + 1);
    for (size_t i = 0; i < registry->entries->len; i++)
        names[i] = variant_registry_at(registry, i)->variant->name;
    return names;
}
