#include "datasets/read/npz.h"
#include "common/error.h"
#include "datasets/read/input/input.h"

#include <string.h>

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
                              npz_choice *choice, GError **error)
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
    if (!(choice->labels = choose(path, names, KEY_LABELS_ARRAY + part, given, "y", error)))
        return false;
    return g_strcmp0(choice->labels, choice->rows) != 0 ||
           input_error(error, "%s: %s would be both the rows and their targets; check `array` and `labels_array`", path,
                       choice->labels);
}

static bool choose_rows(const char *path, const GPtrArray *names, spec_key key, const char *given, char **rows,
                        GError **error)
{
    if (find_array(names, "format") && find_array(names, "shape") && find_array(names, "data"))
        return input_error(error, "%s: this is a SciPy sparse matrix; save it with scikit-learn's dump_svmlight_file",
                           path);
    return !(given || names->len) || (*rows = choose(path, names, key, given, "X", error)) != NULL;
}

bool npz_choose_rows(const dataset_spec *spec, const char *path, char **rows, GError **error)
{
    g_autoptr(GPtrArray) names = list_arrays(path, error);
    return names && choose_rows(path, names, KEY_ARRAY, spec ? spec_text(spec, KEY_ARRAY) : NULL, rows, error);
}

bool npz_choose(const dataset_spec *spec, size_t part, const char *path, const char *labels_path, npz_choice *choice,
                GError **error)
{
    g_autoptr(GPtrArray) names = list_arrays(path, error);
    if (!names || !choose_rows(path, names, KEY_ARRAY + part, given_name(spec, KEY_ARRAY, part), &choice->rows, error))
        return false;
    if (!labels_path)
        return choose_own_labels(spec, part, path, names, choice, error);

    g_autoptr(GPtrArray) others = list_arrays(labels_path, error);
    const char *given = given_name(spec, KEY_LABELS_ARRAY, part);
    if (!others || !(given || others->len))
        return others != NULL;
    return (choice->labels = choose(labels_path, others, KEY_LABELS_ARRAY + part, given, "y", error)) != NULL;
}

void npz_choice_clear(npz_choice *choice)
{
    g_free(choice->rows);
    g_free(choice->labels);
}
