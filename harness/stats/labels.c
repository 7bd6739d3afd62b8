#include "stats/labels.h"
#include "common/params.h"

typedef struct {
    const char *params, *label;
} labelled_choice;

struct label_index {
    GHashTable *labels;  /* by a key with only a name and its parameters */
    GHashTable *choices; /* arrays of labelled_choice, by a key with only a name */
};

static void add_choice(label_index *self, const manifest_label *given, key_id name)
{
    cell_key key = {0};
    key.text[name] = intern_text(given->name);
    key.text[name + 1] = intern_text(given->params);
    cell_key owner = cell_key_part(&key, name, name), whole = cell_key_part(&key, name, name + 1);
    GArray *choices = g_hash_table_lookup(self->choices, &owner);
    if (!choices) {
        choices = g_array_new(false, false, sizeof(labelled_choice));
        g_hash_table_insert(self->choices, g_memdup2(&owner, sizeof owner), choices);
    }
    labelled_choice choice = {key.text[name + 1], intern_text(given->label)};
    g_array_append_val(choices, choice);
    g_hash_table_insert(self->labels, g_memdup2(&whole, sizeof whole), (gpointer)choice.label);
}

label_index *label_index_new(const json_t *manifest)
{
    static const char *const SECTIONS[KEY_COUNT] = {
        [KEY_DATASET] = "datasets", [KEY_KERNEL] = "kernels", [KEY_VARIANT] = "variants"};
    label_index *self = g_new(label_index, 1);
    *self = (label_index){g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL),
                          g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, (GDestroyNotify)g_array_unref)};
    g_autoptr(GArray) labels = manifest_labels(manifest);
    for (guint i = 0; i < labels->len; i++) {
        const manifest_label *given = &g_array_index(labels, manifest_label, i);
        for (key_id name = 0; name < KEY_COUNT; name++)
            if (g_strcmp0(SECTIONS[name], given->section) == 0 && *given->label)
                add_choice(self, given, name);
    }
    return self;
}

void label_index_free(label_index *self)
{
    g_hash_table_unref(self->labels);
    g_hash_table_unref(self->choices);
    g_free(self);
}

static bool stands_for(const char *params, const char *choice)
{
    for (const char *parameter, *value; params_next(&params, &parameter, &value);) {
        const char *own = params_value(choice, parameter);
        if (!own || (own != value && !g_str_equal(value, PARAMS_SELECTED)))
            return false;
    }
    return true;
}

const char *label_index_find(const label_index *self, const cell_key *key, key_id name)
{
    cell_key owner = cell_key_part(key, name, name), whole = cell_key_part(key, name, name + 1);
    const char *label = g_hash_table_lookup(self->labels, &whole);
    const GArray *choices = label ? NULL : g_hash_table_lookup(self->choices, &owner);
    for (guint i = 0; choices && i < choices->len; i++) {
        const labelled_choice *choice = &g_array_index(choices, labelled_choice, i);
        if (choice->label != label && stands_for(key->text[name + 1], choice->params)) {
            if (label)
                return key->text[name];
            label = choice->label;
        }
    }
    return label ? label : key->text[name];
}
