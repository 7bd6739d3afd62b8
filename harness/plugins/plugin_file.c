#include "plugins/plugin_file.h"
#include "common/error.h"

#include <dlfcn.h>

char *plugin_file_digest(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "%s: no such file; --plugin takes the path of a shared object", path);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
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
    if (table->abi != RFB_ABI)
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

const rfb_variant *const *plugin_file_load(const char *path, GError **error)
{
    /* The loader would search the system's folders for a bare name. */
    g_autofree char *located = g_path_is_absolute(path) ? g_strdup(path) : g_strconcat("./", path, NULL);
    void *library = dlopen(located, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        input_error(error, "%s: cannot load it as a plugin (%s); build it with `cc -shared -fPIC`", path, dlerror());
        return NULL;
    }
    const rfb_plugin *table = dlsym(library, "rfb_plugin_table");
    return check_table(path, table, error) ? table->variants : NULL;
}
