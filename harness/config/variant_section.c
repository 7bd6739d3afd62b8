#include "common/params.h"
#include "config/section.h"
#include "plugins/sampler.h"

#include <string.h>

static int compare_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A sampler's command or a class gets whatever is given, as written and sorted by key. */
static bool read_free_params(combination *given, variant_choice *choice, GError **error)
{
    const config_node *values = given->values;
    choice->assignments = g_new0(char *, values->items->len);
    size_t count = 0;
    for (size_t i = 0; i < values->items->len; i++) {
        const config_node *key = values->keys->pdata[i], *value = values->items->pdata[i];
        if (g_str_equal(key->text, "name"))
            continue;
        if (!*key->text || key->text[strspn(key->text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")])
            return value_refuse(key, "a parameter's name", "letters, digits, - and _", error);
        bool may_be_none = choice->entry->python && value->kind == NODE_SCALAR && *value->text;
        if (!may_be_none && !value_check_scalar(value, key->text, error))
            return false;
        rfb_error cause;
        if (!choice->entry->python && sampler_declares(key->text) &&
            rfb_settings_set(choice->entry->variant->params, &choice->settings, key->text, value->text, &cause) !=
                RFB_OK)
            return error_at_position(error, value->at, "%s", cause.message);
        choice->assignments[count++] = g_strconcat(key->text, "=", value->text, NULL);
    }
    qsort(choice->assignments, count, sizeof(char *), compare_text);
    for (size_t i = 0; i < count; i++) {
        const char *value = NULL, *key = params_split(choice->assignments[i], &value);
        params_append(given->params, key, value);
    }
    return true;
}

static bool read_class_arguments(const config_node *values, variant_choice *choice, GError **error)
{
    choice->python.class = choice->entry->python;
    for (size_t i = 0; i < values->items->len; i++) {
        const config_node *key = values->keys->pdata[i], *value = values->items->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (!g_str_equal(key->text, "name") &&
            !python_binding_add(&choice->python, key->text, value->text, value->quoted, &cause))
            return error_at_position(error, key->at, "%s", cause->message);
    }
    return true;
}

static bool read_variant(combination *given, void *out, GError **error)
{
    variant_choice *choice = out;
    const config_node *name = combination_name(given, "variant", error);
    if (!name)
        return false;
    choice->entry = variant_registry_find(given->registry, name->text);
    if (!choice->entry) {
        g_autofree const char **names = variant_registry_names(given->registry);
        return value_refuse_name(name, "variant", names, error);
    }
    const rfb_variant *variant = choice->entry->variant;
    given->name = variant->name;

    if (choice->entry->python && !read_class_arguments(given->values, choice, error))
        return false;
    if (choice->entry->origin == ORIGIN_SAMPLER || choice->entry->python) {
        choice->settings = rfb_settings_default(variant->params);
        if (!read_free_params(given, choice, error))
            return false;
    } else {
        if (!combination_read_settings(given, variant->params, (const char *[]){"name", NULL}, &choice->settings,
                                       error))
            return false;
        choice->assignments = g_strsplit(given->params->str, ";", -1);
    }
    choice->params = g_strdup(given->params->str);
    choice->position = position_text(given->entry->at);
    return true;
}

const config_section variant_section = {
    .key = "variants",
    .noun = "variant",
    .duplicate_cure = "remove the duplicate",
    .choice_bytes = sizeof(variant_choice),
    .read = read_variant,
};
