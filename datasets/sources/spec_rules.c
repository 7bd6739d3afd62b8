/* Which of a data set's keys go together. */
#include "common/error.h"
#include "datasets/sources/catalogue.h"
#include "datasets/sources/generators.h"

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
    spec->has_labels_file = spec->values[KEY_LABELS_PATH];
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
