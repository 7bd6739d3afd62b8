#include "common/error.h"
#include "datasets/sources/sources.h"

#include <string.h>

/* ---- Which arrays of an .npz, a zip archive of .npy files, hold the rows and the targets ---- */

static const char SUFFIX[] = ".npy";

/* The names of the arrays; empty for any file but an .npz. */
static GPtrArray *list_arrays(const char *path, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, true);
    if (!input_list_members(path, names, error))
        return NULL;
    for (size_t i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        if (g_str_has_suffix(name, SUFFIX))
            name[strlen(name) - strlen(SUFFIX)] = '\0';
        else
            g_ptr_array_set_size(names, 0);
    }
    return g_steal_pointer(&names);
}

/* An exact name beats one in another letter case. */
static const char *find_array(const GPtrArray *names, const char *wanted)
{
    const char *found = NULL;
    for (size_t i = 0; i < names->len; i++)
        if (g_strcmp0(found, wanted) != 0 && g_ascii_strcasecmp(names->pdata[i], wanted) == 0)
            found = names->pdata[i];
    return found;
}

/* The array that `key` names, or else the only one, or else that of the `usual` name. */
static char *choose(const char *path, const GPtrArray *names, spec_key key, const char *given, const char *usual,
                    GError **error)
{
    const char *found = !given && names->len == 1 ? names->pdata[0] : find_array(names, given ? given : usual);
    /* A pipe cannot be listed, so the reader looks for the name itself, and refuses a file that is no archive. */
    if (found || !names->len)
        return g_strconcat(found ? found : given, SUFFIX, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    input_error(error, "%s: there is no array named \"%s\"; set `%s` to one of %s", path, given ? given : usual,
                dataset_key_at(key)->name, list);
    return NULL;
}

/* The test file takes the training file's names unless it has its own. */
static const char *given_name(const dataset_spec *spec, spec_key key, size_t part)
{
    return spec_text(spec, spec->values[key + part] ? key + part : key);
}

static bool choose_own_labels(const dataset_spec *spec, size_t part, const char *path, const GPtrArray *names,
                              const char *rows, char **labels, GError **error)
{
    const char *given = given_name(spec, KEY_LABELS_ARRAY, part), *target = spec_text(spec, KEY_TARGET);
    if (!given && target && find_array(names, target))
        given = target;
    if (!given && (names->len < 2 || spec_is(spec, KEY_TARGET, "none") || (target && spec->values[KEY_ARRAY])))
        return true;
    if (!given && target)
        return input_error(error,
                           "%s: `target` is %s, but the file has several arrays; set `labels_array` instead, or add "
                           "`array` to predict a column of that one",
                           path, target);
    if (!(*labels = choose(path, names, KEY_LABELS_ARRAY + part, given, "y", error)))
        return false;
    return g_strcmp0(*labels, rows) != 0 ||
           input_error(error, "%s: %s would be both the rows and their targets; check `array` and `labels_array`", path,
                       *labels);
}

static bool choose_rows(const char *path, const GPtrArray *names, spec_key key, const char *given, char **rows,
                        GError **error)
{
    if (find_array(names, "format") && find_array(names, "shape") && find_array(names, "data"))
        return input_error(error, "%s: this is a SciPy sparse matrix; save it with scikit-learn's dump_svmlight_file",
                           path);
    return !(given || names->len) || (*rows = choose(path, names, key, given, "X", error)) != NULL;
}

/* Sets `rows` and `labels` to members of the archives, as input_open takes them, where an .npz holds them.
 * Without a `labels_path`, the targets are sought in `path`. */
static bool npz_choose(const dataset_spec *spec, size_t part, const char *path, const char *labels_path, char **rows,
                       char **labels, GError **error)
{
    g_autoptr(GPtrArray) names = list_arrays(path, error);
    if (!names || !choose_rows(path, names, KEY_ARRAY + part, given_name(spec, KEY_ARRAY, part), rows, error))
        return false;
    if (!labels_path)
        return choose_own_labels(spec, part, path, names, *rows, labels, error);

    g_autoptr(GPtrArray) others = list_arrays(labels_path, error);
    const char *given = given_name(spec, KEY_LABELS_ARRAY, part);
    if (!others || !(given || others->len))
        return others != NULL;
    return (*labels = choose(labels_path, others, KEY_LABELS_ARRAY + part, given, "y", error)) != NULL;
}

/* ---- Opening ---- */

static reader_options spec_reader_options(const dataset_spec *spec, size_t memory_limit)
{
    reader_options options = {spec_text(spec, KEY_FORMAT), spec_character(spec, KEY_SEPARATOR),
                              spec_character(spec, KEY_DECIMAL), .memory_limit = memory_limit};
    options.missing_values = spec->values[KEY_MISSING_VALUES];
    if (spec->values[KEY_HEADER])
        options.header = spec_is(spec, KEY_HEADER, "true") ? HEADER_PRESENT : HEADER_ABSENT;
    return options;
}

bool files_open_part(const dataset_spec *spec, size_t part, const char *const paths[FILE_COUNT], GBytes *bytes,
                     const GPtrArray *names, size_t memory_limit, reader **file, reader **labels, GError **error)
{
    const char *path = paths[KEY_PATH + part], *labels_path = paths[KEY_LABELS_PATH + part];
    g_autofree char *rows_array = NULL, *labels_array = NULL;
    if (!bytes && !npz_choose(spec, part, path, labels_path, &rows_array, &labels_array, error))
        return false;
    if (!labels_path && labels_array)
        labels_path = path;
    reader_options options = spec_reader_options(spec, memory_limit);
    options.names = (const char *const *)names->pdata;
    options.names_needed = names->len > 0;
    options.member = rows_array;
    if (!(*file = reader_open(path, bytes, &options, error)))
        return false;
    if (!labels_path)
        return true;
    options = (reader_options){.decimal_mark = options.decimal_mark,
                               .header = options.header,
                               .missing_values = options.missing_values,
                               .memory_limit = memory_limit,
                               .holds_labels = true,
                               .member = labels_array};
    /* One column needs no separator, and this one leaves decimal commas alone. */
    options.separator = (*file)->options.decimal_mark == ',' ? ';' : 0;
    if (!(*labels = reader_open(labels_path, NULL, &options, error)))
        return false;
    if (!(*labels)->columns || (*labels)->width != 1)
        return input_error(error, "%s: %s of labels must have one column", labels_path,
                           labels_array ? "the array" : "a file");
    (*labels)->columns->is_target = true;
    if (labels_array)
        g_string_append_printf((*file)->notes, ", with the targets in %s", labels_array);
    return true;
}

reader *files_open_for_model(const column_layout *layout, const char *path, const dataset_spec *spec, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (size_t j = 0; j < layout->count; j++)
        if (layout_is_feature(layout, j) && layout->columns[j].name)
            g_ptr_array_add(names, layout->columns[j].name);
    reader_options options = spec ? spec_reader_options(spec, SIZE_MAX) : (reader_options){.memory_limit = SIZE_MAX};
    options.names = (const char *const *)names->pdata;
    options.names_needed = names->len;
    options.known = layout;
    options.missing_values = layout->missing_values;
    g_autofree char *member = NULL;
    g_autoptr(GPtrArray) arrays = list_arrays(path, error);
    if (!arrays || !choose_rows(path, arrays, KEY_ARRAY, spec ? spec_text(spec, KEY_ARRAY) : NULL, &member, error))
        return NULL;
    options.member = member;
    return reader_open(path, NULL, &options, error);
}
