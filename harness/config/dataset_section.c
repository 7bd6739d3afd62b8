#include "common/params.h"
#include "config/section.h"

#include <stdlib.h>
#include <string.h>

static const dataset_key *find_key(const char *name)
{
    for (size_t i = 0; dataset_key_at(i); i++)
        if (g_str_equal(dataset_key_at(i)->name, name))
            return dataset_key_at(i);
    return NULL;
}

static bool is_list(const char *name)
{
    const dataset_key *key = find_key(name);
    return key ? key->is_list : g_str_equal(name, "splits");
}

static bool weigh(const config_node *entry, uint64_t *weight, GError **error)
{
    const config_node *splits = node_get(entry, "splits");
    return !splits || value_count_ids(splits, "splits", weight, error);
}

/* The system resolves the folder, since `..` after a symbolic link cannot be undone as text. */
static char *absolute_path(const char *path, const char *config_folder)
{
    g_autofree char *joined = g_path_is_absolute(path)       ? g_strdup(path)
                              : g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                                             : g_build_filename(config_folder, path, NULL);
    g_autofree char *folder = g_path_get_dirname(joined), *file = g_path_get_basename(joined);
    g_autofree char *resolved = realpath(folder, NULL);
    return resolved ? g_build_filename(resolved, file, NULL) : g_canonicalize_filename(joined, NULL);
}

/* A copy, since an alias may share the node with another key. What is no path is left for read_key to refuse. */
static config_node *anchored(GPtrArray *pool, config_node *value, const char *folder)
{
    if (value->kind == NODE_LIST) {
        config_node *list = node_new(pool, NODE_LIST, value->at);
        for (size_t i = 0; i < node_length(value); i++)
            node_append(list, NULL, anchored(pool, node_item(value, i), folder));
        return list;
    }
    if (!value_check_scalar(value, "path", NULL) || strstr(value->text, "://"))
        return value;
    g_autofree char *path = absolute_path(value->text, folder);
    return node_new_scalar(pool, path, value->at);
}

void dataset_paths_anchor(GPtrArray *pool, config_node *entries, const char *config_path)
{
    g_autofree char *folder = g_path_get_dirname(config_path);
    for (size_t i = 0; i < node_length(entries); i++) {
        config_node *entry = node_item(entries, i);
        for (size_t j = 0; entry->kind == NODE_MAPPING && j < entry->items->len; j++) {
            const dataset_key *key = find_key(node_key(entry, j));
            if (key && key->is_path)
                entry->items->pdata[j] = anchored(pool, entry->items->pdata[j], folder);
        }
    }
}

/* A swept path without the folders that all of them share, so that results do not depend on where the files lie. */
static const char *distinguishing_part(const char *path, config_node *paths)
{
    size_t shared = strlen(path);
    for (size_t i = 0; i < node_length(paths); i++) {
        const char *other = node_item(paths, i)->text;
        size_t same = 0;
        while (other && same < shared && other[same] == path[same])
            same++;
        shared = same;
    }
    while (shared > 0 && path[shared - 1] != '/')
        shared--;
    return path + shared;
}

static bool read_key(combination *given, const dataset_key *key, dataset_spec *spec, GError **error)
{
    config_node *node = node_get(given->values, key->name);
    if (!node)
        return true;
    /* Columns' names may look like numbers, and must keep their spelling. */
    bool is_text = key->is_list || key->is_path || g_str_equal(key->name, "target");
    size_t count = key->is_list ? node_length(node) : 1;
    g_auto(GStrv) values = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const config_node *item = key->is_list ? node_item(node, i) : node;
        if (!value_check_scalar(item, key->name, error))
            return false;
        values[i] = is_text ? g_strdup(item->text) : text_canonical(item->text);
    }
    if (count == 0)
        return true;
    g_autoptr(GError) cause = NULL;
    if (!dataset_spec_set(spec, key->name, (const char *const *)values, count, &cause))
        return error_at_position(error, node->at, "%s", cause->message);

    config_node *written = node_get(given->entry, key->name);
    g_autofree char *shown = g_strjoinv(",", values);
    if (!key->is_path)
        params_append(given->params, key->name, shown);
    else if (node_length(written) > 1)
        params_append(given->params, key->name, distinguishing_part(shown, written));
    return true;
}

static bool list_targets(const combination *given, dataset_spec *spec, GError **error)
{
    config_node *list = node_get(given->entry, "target");
    if (!list || node_length(list) < 2)
        return true;
    g_autofree const char **targets = g_new0(const char *, node_length(list) + 1);
    for (size_t i = 0; i < node_length(list); i++) {
        if (!value_check_scalar(node_item(list, i), "target", error))
            return false;
        targets[i] = node_item(list, i)->text;
    }
    dataset_spec_list_targets(spec, targets);
    return true;
}

static bool check_keys(const combination *given, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, NULL, true);
    g_ptr_array_add(keys, "name");
    for (size_t i = 0; dataset_key_at(i); i++)
        g_ptr_array_add(keys, (void *)dataset_key_at(i)->name);
    g_ptr_array_add(keys, "splits");
    g_ptr_array_add(keys, "label");
    /* Its likeness to a generator's `weight` would mislead. */
    const config_node *weights = node_get(given->values, "weights");
    if (weights)
        return error_at_position(error, weights->at, "unknown key \"weights\" for a data set; rows have no weights");
    return value_check_keys(given->values, "a data set", (const char *const *)keys->pdata, error);
}

/* Without a name, a data set is called after its generator, or its file up to the first dot. */
static char *read_name(const combination *given, GError **error)
{
    const char *key = node_get(given->values, "path") ? "path" : "generator";
    const config_node *source = node_get(given->values, key), *names = node_get(given->entry, "name");
    if (names && source && node_length(names) > 1) {
        error_at_position(error, names->at,
                          "a file or generator takes one name; give each data set an entry of its own");
        return NULL;
    }
    if (names || !source) {
        const config_node *name = combination_name(given, "data set", error);
        return name ? g_strdup(name->text) : NULL;
    }
    if (!value_check_scalar(source, key, error))
        return NULL;
    char *name = g_path_get_basename(source->text);
    name[1 + strcspn(name + 1, ".")] = '\0';
    return name;
}

static bool read_splits(const combination *given, dataset_choice *choice, GError **error)
{
    config_node *splits = node_get(given->values, "splits");
    choice->split_count = 1;
    choice->splits = splits ? value_ids(splits, "splits", &choice->split_count, error) : g_new0(uint64_t, 1);
    if (splits && choice->split_count > 1 && !dataset_spec_can_split(choice->spec))
        return error_at_position(error, splits->at, "%s has test rows of its own, and so one split; remove splits",
                                 choice->name);
    return choice->splits != NULL;
}

static bool read_dataset(combination *given, void *out, GError **error)
{
    dataset_choice *choice = out;
    if (!check_keys(given, error))
        return false;
    given->name = choice->name = read_name(given, error);
    if (!choice->name)
        return false;
    choice->spec = dataset_spec_new(choice->name, ".");
    for (size_t i = 0; dataset_key_at(i); i++)
        if (!read_key(given, dataset_key_at(i), choice->spec, error))
            return false;
    if (!list_targets(given, choice->spec, error))
        return false;
    if (given->label && !node_get(given->values, "target"))
        dataset_spec_suspect_label(choice->spec, given->label->text);
    g_autoptr(GError) cause = NULL;
    if (!dataset_spec_finish(choice->spec, &cause))
        return error_at_position(error, given->entry->at, "%s", cause->message);
    choice->params = g_strdup(given->params->str);
    choice->position = position_text(given->entry->at);
    return read_splits(given, choice, error);
}

const config_section dataset_section = {
    .key = "datasets",
    .noun = "data set",
    .duplicate_cure = "remove the duplicate, or give each its own name",
    .is_list = is_list,
    .weigh = weigh,
    .choice_bytes = sizeof(dataset_choice),
    .read = read_dataset,
};
