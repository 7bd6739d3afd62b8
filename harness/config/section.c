#include "config/section.h"
#include "common/params.h"

#include <string.h>

/* Long values times many combinations could fill memory within every other limit. */
enum { MOST_PARAM_BYTES = 512 << 20 };

static bool sweeps(const config_section *section, const config_node *entry, size_t index)
{
    const char *key = node_key(entry, index);
    return !g_str_equal(key, "label") && (!section->is_list || !section->is_list(key));
}

static double count_combinations(const config_section *section, const config_node *entry)
{
    double count = 1;
    for (size_t i = 0; entry->kind == NODE_MAPPING && i < entry->items->len; i++)
        if (sweeps(section, entry, i))
            count *= (double)node_length(entry->items->pdata[i]);
    return count;
}

static bool check_entry(const config_section *section, const config_node *entry, GError **error)
{
    if (entry->kind != NODE_MAPPING)
        return value_check_scalar(entry, section->key, error);
    for (size_t i = 0; i < entry->items->len; i++)
        if (sweeps(section, entry, i) && !value_check_list(entry->items->pdata[i], node_key(entry, i), error))
            return false;
    const config_node *label = node_get(entry, "label");
    return !label || (value_check_scalar(label, "label", error) &&
                      (label->text[strspn(label->text, " \t\n")] || value_refuse(label, "label", "some text", error)));
}

bool section_count(const config_section *section, config_node *entries, double *rows, GError **error)
{
    *rows = 0;
    for (size_t i = 0; i < node_length(entries); i++) {
        const config_node *entry = node_item(entries, i);
        uint64_t weight = 1;
        if (!check_entry(section, entry, error) ||
            (section->weigh && entry->kind == NODE_MAPPING && !section->weigh(entry, &weight, error)))
            return false;
        *rows += count_combinations(section, entry) * (double)weight;
    }
    return value_check_list(entries, section->key, error);
}

/* The entry without its label, which must reach no result. A bare name stands for {name: NAME}. */
static config_node *as_mapping(GPtrArray *pool, config_node *entry)
{
    config_node *mapping = node_new(pool, NODE_MAPPING, entry->at);
    if (entry->kind != NODE_MAPPING)
        node_append(mapping, node_new_scalar(pool, "name", entry->at), entry);
    for (size_t i = 0; entry->kind == NODE_MAPPING && i < entry->items->len; i++)
        if (!g_str_equal(node_key(entry, i), "label"))
            node_append(mapping, entry->keys->pdata[i], entry->items->pdata[i]);
    return mapping;
}

/* The entry's last list varies fastest. */
static void choose_values(const config_section *section, const config_node *entry, size_t index, config_node *values)
{
    for (size_t i = entry->items->len; i-- > 0;) {
        if (!sweeps(section, entry, i))
            continue;
        config_node *axis = entry->items->pdata[i];
        values->items->pdata[i] = node_item(axis, index % node_length(axis));
        index /= node_length(axis);
    }
}

typedef struct {
    const config_section *section;
    const variant_registry *registry;
    GArray *choices;
    GHashTable *seen;   /* each choice as results.csv shows it */
    GArray *labels;     /* NULL if no entry has one */
    GHashTable *owners; /* from a label to the name that it stands for */
    size_t param_bytes;
} expansion;

static bool check_distinct(expansion *self, const combination *given, GError **error)
{
    const char *params = given->params->str;
    self->param_bytes += given->params->len;
    if (self->param_bytes > MOST_PARAM_BYTES)
        return error_at_position(error, given->entry->at, "the swept parameters are past the limit of 512 MiB of text");
    if (g_hash_table_add(self->seen, g_strconcat(given->name, "\n", params, NULL)))
        return true;
    return error_at_position(error, given->entry->at, "the %s \"%s\"%s%s is listed twice; %s", self->section->noun,
                             given->name, *params ? " with " : "", params, self->section->duplicate_cure);
}

/* A choice without a label is labelled with its name. */
static bool add_label(expansion *self, const combination *given, GError **error)
{
    if (!self->labels)
        return true;
    const config_node *node = given->label;
    const char *name = intern_text(given->name), *label = node ? intern_text(node->text) : name;
    const char *owner = g_hash_table_lookup(self->owners, label);
    if (owner && owner != name)
        return error_at_position(
            error, node ? node->at : given->entry->at,
            "\"%s\" and \"%s\" would both be shown as \"%s\"; give each an entry with its own label", owner, name,
            label);
    g_hash_table_insert(self->owners, (void *)label, (void *)name);
    manifest_label added = {self->section->key, name, intern_text(given->params->str), label};
    g_array_append_val(self->labels, added);
    return true;
}

static const config_node *label_of(const config_node *entry)
{
    return entry->kind == NODE_MAPPING ? node_get(entry, "label") : NULL;
}

static void expand_entry(expansion *self, config_node *written, GError **error)
{
    g_autoptr(GPtrArray) pool = node_pool_new();
    const config_node *entry = as_mapping(pool, written);
    config_node *values = node_new(pool, NODE_MAPPING, entry->at);
    for (size_t i = 0; i < entry->items->len; i++)
        node_append(values, entry->keys->pdata[i], entry->items->pdata[i]);

    g_autoptr(GString) params = g_string_new(NULL);
    size_t count = (size_t)count_combinations(self->section, entry);
    for (size_t i = 0; i < count; i++) {
        choose_values(self->section, entry, i, values);
        combination given = {entry, values, label_of(written), self->registry, NULL, g_string_truncate(params, 0)};
        g_array_set_size(self->choices, self->choices->len + 1);
        void *choice = self->choices->data + (self->choices->len - 1) * self->section->choice_bytes;
        if (!self->section->read(&given, choice, error) || !check_distinct(self, &given, error) ||
            !add_label(self, &given, error))
            return;
    }
}

void *section_expand(const config_section *section, const config_node *root, const variant_registry *registry,
                     GArray *labels, size_t *count, GError **error)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    expansion self = {section, registry, g_array_new(false, true, (guint)section->choice_bytes), seen, NULL, owners};
    config_node *entries = node_get(root, section->key);
    for (size_t i = 0; i < node_length(entries); i++)
        if (label_of(node_item(entries, i)))
            self.labels = labels;
    for (size_t i = 0; !*error && i < node_length(entries); i++)
        expand_entry(&self, node_item(entries, i), error);
    *count = self.choices->len;
    return g_array_free(self.choices, false);
}

const config_node *combination_name(const combination *given, const char *noun, GError **error)
{
    const config_node *name = node_get(given->values, "name");
    if (!name)
        error_at_position(error, given->entry->at, "this %s has no name; write {name: NAME, key: value}", noun);
    return name && value_check_scalar(name, "name", error) ? name : NULL;
}

static bool read_setting(combination *given, const rfb_param *params, size_t index, rfb_settings *settings,
                         GError **error)
{
    const rfb_param *param = &params[index];
    const config_node *value = node_get(given->values, param->name);
    if (!value)
        return true;
    bool truth = false;
    if (!(param->type == RFB_PARAM_BOOLEAN ? value_boolean(value, param->name, &truth, error)
                                           : value_check_scalar(value, param->name, error)))
        return false;
    if (param->type == RFB_PARAM_CHOICE && !g_strv_contains(param->choices, value->text))
        return value_refuse_name(value, param->name, param->choices, error);

    g_autofree char *text = param->type == RFB_PARAM_BOOLEAN  ? g_strdup(truth ? "true" : "false")
                            : param->type == RFB_PARAM_CHOICE ? g_strdup(value->text)
                                                              : text_canonical(value->text);
    rfb_error cause;
    if (rfb_settings_set(params, settings, param->name, text, &cause) != RFB_OK)
        return error_at_position(error, value->at, "%s", cause.message);
    params_append(given->params, param->name, text);
    return true;
}

bool combination_read_settings(combination *given, const rfb_param *params, const char *const *other_keys,
                               rfb_settings *settings, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(RFB_MAX_PARAMS, NULL, true);
    for (size_t i = 0; other_keys[i]; i++)
        g_ptr_array_add(keys, (void *)other_keys[i]);
    for (size_t i = 0; params && params[i].name; i++)
        g_ptr_array_add(keys, (void *)params[i].name);
    g_ptr_array_add(keys, "label");
    if (!value_check_keys(given->values, given->name, (const char *const *)keys->pdata, error))
        return false;

    *settings = rfb_settings_default(params);
    for (size_t i = 0; params && params[i].name; i++)
        if (!read_setting(given, params, i, settings, error))
            return false;
    return true;
}
