#include "common/error.h"
#include "common/number.h"
#include "datasets/sources/sources.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

const char *dataset_task_name(dataset_task task)
{
    return task == TASK_REGRESSION ? "regression" : task == TASK_CLASSIFICATION ? "classification" : "";
}

const char *const scaling_names[] = {
    [SCALING_STANDARD] = "standard", [SCALING_ROBUST] = "robust", [SCALING_SHARED] = "shared",
    [SCALING_MINMAX] = "minmax",     [SCALING_NONE] = "none",     NULL};

typedef struct {
    const char *wanted;
    double least, most;
    bool whole;
} number_range;

static const number_range COUNT = {"a whole number of at least 1", 1, 1e12, true};
static const number_range SEED = {"a whole number of at least 0", 0, 1e15, true};
static const number_range ANY = {"a number", -1e100, 1e100};
static const number_range POSITIVE = {"a number above 0", 1e-100, 1e100};
static const number_range NOT_NEGATIVE = {"a number of at least 0", 0, 1e100};
static const number_range SHARE = {"a number from 0 to 1", 0, 1};
static const number_range FRACTION = {"a fraction from 0 to below 1, such as 0.2", 0, 1 - 1e-15};

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

static const struct {
    dataset_key key;
    const number_range *range;
    const char *const *choices;
} keys[KEY_COUNT] = {
    [KEY_PATH] = {{"path", "the data file", .is_path = true}},
    [KEY_TEST_PATH] = {{"test_path", "a file of test rows", .is_path = true}},
    [KEY_LABELS_PATH] = {{"labels_path", "the targets, in a file of their own", .is_path = true}},
    [KEY_TEST_LABELS_PATH] = {{"test_labels_path", "the same for test_path", .is_path = true}},
    [KEY_ARRAY] = {{"array", "the array of rows in an .npz (X)"}},
    [KEY_TEST_ARRAY] = {{"test_array", "the same for test_path, if it differs"}},
    [KEY_LABELS_ARRAY] = {{"labels_array", "the array of targets in an .npz (y)"}},
    [KEY_TEST_LABELS_ARRAY] = {{"test_labels_array", "the same for test_path, if it differs"}},
    [KEY_FORMAT] = {{"format", "csv, libsvm, arff, npy or idx; found from the content"},
                    CHOICES("csv", "tsv", "delimited", "libsvm", "svmlight", "arff", "npy", "npz", "idx")},
    [KEY_SEPARATOR] = {{"separator", "comma, semicolon, tab, bar or space; found from the content"},
                       CHOICES("comma", "semicolon", "tab", "bar", "space")},
    [KEY_DECIMAL] = {{"decimal", "point or comma; found from the content"}, CHOICES("point", "comma")},
    [KEY_HEADER] = {{"header", "whether a row names the columns; found from the content"}, CHOICES("true", "false")},
    [KEY_TARGET] = {{"target", "a column's name or number, first, last or none"}},
    [KEY_DROP] = {{"drop", "columns to leave out", .is_list = true}},
    [KEY_KEEP] = {{"keep", "columns that look like row numbers but are meant as features", .is_list = true}},
    [KEY_CATEGORICAL] = {{"categorical", "columns whose values are labels, whatever they look like", .is_list = true}},
    [KEY_MISSING_VALUES] = {{"missing_values", "further numbers or words that count as missing", .is_list = true}},
    [KEY_MISSING] = {{"missing", "drop such rows, or use the training mean"}, CHOICES("drop", "mean")},
    [KEY_TASK] = {{"task", "regression or classification"}, CHOICES("regression", "classification")},
    [KEY_TEST_FRACTION] = {{"test_fraction", "the share of rows kept for testing (0.2)"}, &FRACTION},
    [KEY_MAX_TRAIN] = {{"max_train", "use a sample of this many training rows"}, &COUNT},
    [KEY_SCALING] = {{"scaling", "standard, robust, shared, minmax or none"}, .choices = scaling_names},
    [KEY_GENERATOR] = {{"generator", "make the data instead of reading it"}},
    [KEY_N] = {{"n", "a generator's number of points"}, &COUNT},
    [KEY_D] = {{"d", "a generator's number of columns"}, &COUNT},
    [KEY_LOW] = {{"low", "the lower end of a generator's interval"}, &ANY},
    [KEY_HIGH] = {{"high", "its upper end"}, &ANY},
    [KEY_HALF_WIDTH] = {{"half_width", "an interval around 0 instead"}, &POSITIVE},
    [KEY_DEVIATION] = {{"deviation", "of normal points, or of the mixture's second part"}, &POSITIVE},
    [KEY_NOISE] = {{"noise", "the deviation of the noise on generated targets"}, &NOT_NEGATIVE},
    [KEY_WEIGHT] = {{"weight", "the share of the mixture's second part"}, &SHARE},
    [KEY_SEED] = {{"seed", "the generator's seed (0)"}, &SEED},
};

/* Other ways to write a choice. */
static const struct {
    spec_key key;
    const char *text, *choice;
} synonyms[] = {
    {KEY_SEPARATOR, ",", "comma"}, {KEY_SEPARATOR, ";", "semicolon"}, {KEY_SEPARATOR, "\t", "tab"},
    {KEY_SEPARATOR, "|", "bar"},   {KEY_SEPARATOR, " ", "space"},     {KEY_DECIMAL, ".", "point"},
    {KEY_DECIMAL, ",", "comma"},   {KEY_HEADER, "yes", "true"},       {KEY_HEADER, "no", "false"},
};

char spec_character(const dataset_spec *spec, spec_key key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (synonyms[i].key == key && spec_is(spec, key, synonyms[i].choice))
            return *synonyms[i].text;
    return '\0';
}

const dataset_key *dataset_key_at(size_t index)
{
    return index < KEY_COUNT ? &keys[index].key : NULL;
}

dataset_spec *dataset_spec_new(const char *name, const char *config_folder)
{
    dataset_spec *spec = g_new0(dataset_spec, 1);
    spec->name = g_strdup(name);
    spec->folder = g_strdup(config_folder);
    return spec;
}

void dataset_spec_free(dataset_spec *spec)
{
    if (!spec)
        return;
    for (size_t key = 0; key < KEY_COUNT; key++)
        g_strfreev(spec->values[key]);
    g_strfreev(spec->listed_targets);
    g_free(spec->suspect_label);
    g_free(spec->name);
    g_free(spec->folder);
    g_free(spec);
}

const char *spec_text(const dataset_spec *spec, spec_key key)
{
    return spec->values[key] ? spec->values[key][0] : NULL;
}

bool dataset_spec_reads(const dataset_spec *spec, const char *path)
{
    struct stat file, named;
    if (stat(path, &file) != 0)
        return false;
    for (spec_key key = 0; key <= KEY_TEST_LABELS_PATH; key++)
        if (spec->values[key] && stat(spec_text(spec, key), &named) == 0 && named.st_dev == file.st_dev &&
            named.st_ino == file.st_ino)
            return true;
    return false;
}

double spec_number(const dataset_spec *spec, spec_key key, double fallback)
{
    return spec->values[key] ? spec->numbers[key] : fallback;
}

bool spec_is(const dataset_spec *spec, spec_key key, const char *value)
{
    return g_strcmp0(spec_text(spec, key), value) == 0;
}

void spec_default(dataset_spec *spec, spec_key key, const char *value)
{
    if (value && !spec->values[key])
        dataset_spec_set(spec, keys[key].key.name, &value, 1, NULL);
}

const dataset_listing *listing_find(const dataset_listing *at(size_t), const char *kind, const char *name,
                                    GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const dataset_listing *listing; (listing = at(names->len));) {
        if (g_str_equal(name, listing->name))
            return listing;
        g_ptr_array_add(names, (char *)listing->name);
    }
    g_autofree char *suggestion = suggest_name(name, (const char *const *)names->pdata);
    input_error(error, "unknown %s \"%s\"%s", kind, name, suggestion);
    return NULL;
}

/* The value in its one spelling, so that equal settings have equal fingerprints. */
static char *checked_value(dataset_spec *spec, spec_key key, const char *text, GError **error)
{
    const char *name = keys[key].key.name;
    const number_range *range = keys[key].range;
    if (range) {
        double *number = &spec->numbers[key];
        if (number_parse(text, strlen(text), '.', number) && *number >= range->least && *number <= range->most &&
            (!range->whole || *number == floor(*number)))
            return number_format(*number);
        input_error(error, "`%s` takes %s, not \"%s\"", name, range->wanted, text);
    } else if (keys[key].choices) {
        for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
            if (synonyms[i].key == key && g_ascii_strcasecmp(text, synonyms[i].text) == 0)
                return g_strdup(synonyms[i].choice);
        for (const char *const *choice = keys[key].choices; *choice; choice++)
            if (g_ascii_strcasecmp(text, *choice) == 0)
                return g_strdup(*choice);
        g_autofree char *suggestion = suggest_name(text, keys[key].choices);
        input_error(error, "unknown value \"%s\" for `%s`%s", text, name, suggestion);
    } else if (!*text) {
        input_error(error, "`%s` is empty; give %s", name, keys[key].key.summary);
    } else if (keys[key].key.is_path && spec->folder && !g_path_is_absolute(text) && !g_str_equal(spec->folder, ".")) {
        return g_build_filename(spec->folder, text, NULL);
    } else {
        return g_strdup(text);
    }
    return NULL;
}

bool dataset_spec_set(dataset_spec *spec, const char *key, const char *const *values, size_t count, GError **error)
{
    const char *names[KEY_COUNT + 1] = {NULL};
    spec_key found = KEY_COUNT;
    for (spec_key i = 0; i < KEY_COUNT; i++)
        if (g_str_equal(names[i] = keys[i].key.name, key))
            found = i;
    if (found == KEY_COUNT) {
        g_autofree char *suggestion = suggest_name(key, names);
        return input_error(error, "unknown data set key \"%s\"%s", key, suggestion);
    }
    if (count != 1 && !keys[found].key.is_list)
        return input_error(error, "`%s` takes one value", key);

    g_auto(GStrv) checked = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!(checked[i] = checked_value(spec, found, values[i], error)))
            return false;
    if (found == KEY_GENERATOR &&
        !(spec->generator = (const generator *)listing_find(dataset_generator_at, "generator", values[0], error)))
        return false;
    g_strfreev(spec->values[found]);
    spec->values[found] = g_steal_pointer(&checked);
    return true;
}

void dataset_spec_list_targets(dataset_spec *spec, const char *const *targets)
{
    g_strfreev(spec->listed_targets);
    spec->listed_targets = g_strdupv((char **)targets);
}

void dataset_spec_suspect_label(dataset_spec *spec, const char *label)
{
    g_free(spec->suspect_label);
    spec->suspect_label = g_strdup(label);
}

char *dataset_spec_fingerprint(const dataset_spec *spec)
{
    GString *text = g_string_new(NULL);
    for (size_t key = FILE_COUNT; key < KEY_COUNT; key++)
        for (char **value = spec->values[key]; value && *value; value++)
            g_string_append_printf(text, "%s=%zu:%s;", keys[key].key.name, strlen(*value), *value);
    for (char **target = spec->listed_targets; target && *target; target++)
        g_string_append_printf(text, "listed target=%zu:%s;", strlen(*target), *target);
    return g_string_free(text, false);
}

/* ---- Which keys go together ---- */

/* Refuses the keys from `first` to `last`. */
static bool lacks_keys(const dataset_spec *spec, spec_key first, spec_key last, const char *why, GError **error)
{
    for (spec_key key = first; key <= last; key++)
        if (spec->values[key])
            return input_error(error, "`%s` %s remove it", dataset_key_at(key)->name, why);
    return true;
}

static bool check_files(const dataset_spec *spec, GError **error)
{
    bool has_test = spec->values[KEY_TEST_PATH], has_labels = spec->values[KEY_LABELS_PATH];
    if (has_test && spec->values[KEY_TEST_FRACTION])
        return input_error(error, "`test_fraction` cannot go with `test_path`, which gives the test rows; remove one");
    if (spec->values[KEY_TEST_LABELS_PATH] && !(has_test && has_labels))
        return input_error(error, "`test_labels_path` needs `test_path` and `labels_path`");
    if (has_test && has_labels && !spec->values[KEY_TEST_LABELS_PATH])
        return input_error(error, "with `labels_path`, the rows of `test_path` need `test_labels_path`");
    if (!has_test && (spec->values[KEY_TEST_ARRAY] || spec->values[KEY_TEST_LABELS_ARRAY]))
        return input_error(error, "`test_array` and `test_labels_array` need `test_path`, which may be the same file");
    if (spec->values[KEY_LABELS_ARRAY] && spec->values[KEY_TARGET])
        return input_error(error, "`target` and `labels_array` both give the targets; remove one");
    if (has_labels && spec->values[KEY_TARGET])
        return input_error(error, "`target` and `labels_path` both give the targets; remove one");
    return true;
}

bool dataset_spec_finish(dataset_spec *spec, GError **error)
{
    if (spec->generator)
        return lacks_keys(spec, KEY_PATH, KEY_MISSING, "is for files, not for a generator;", error) &&
               generator_finish(spec, error);
    if (!lacks_keys(spec, KEY_N, KEY_SEED, "is for a generator; add `generator`, or", error))
        return false;
    if (spec_is(spec, KEY_TARGET, "none") && spec->values[KEY_TASK])
        return input_error(error, "`task` needs targets, but `target` is none; remove one");
    if (spec->values[KEY_PATH])
        return check_files(spec, error);
    return lacks_keys(spec, KEY_TEST_PATH, KEY_HEADER, "needs `path`; add that, or", error) &&
           catalogue_apply(spec, error);
}

bool dataset_spec_can_split(const dataset_spec *spec)
{
    if (spec->values[KEY_TEST_FRACTION])
        return true;
    if (spec->generator)
        return !spec->generator->draw_others;
    return spec->entry ? !spec->entry->test_rows : !spec->values[KEY_TEST_PATH];
}
