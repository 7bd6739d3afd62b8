/* Settles the task and the classes. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/prepare/load.h"

#include <math.h>
#include <string.h>

enum { FEW_VALUES = 100, LEAST_ROWS_PER_CLASS = 3 };

/* The distinct values among targets, rising, up to one more than there may be classes. */
typedef struct {
    double values[MOST_CLASSES + 1];
    size_t count;
} value_set;

static size_t place_of(const value_set *set, double value)
{
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (set->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static value_set values_of(const GArray *targets)
{
    value_set set = {0};
    for (size_t i = 0; i < targets->len && set.count <= MOST_CLASSES; i++) {
        double value = g_array_index(targets, double, i);
        size_t at = place_of(&set, value);
        if (at < set.count && set.values[at] == value)
            continue;
        memmove(set.values + at + 1, set.values + at, (set.count++ - at) * sizeof value);
        set.values[at] = value;
    }
    return set;
}

/* NULL where the targets are numbers. */
static const level_set *levels_of(const part_load *load)
{
    if (load->targets_are_codes)
        return &load->target_digits;
    const reader_column *columns = load->target_file->columns;
    return columns && columns[load->target_position].kind == COLUMN_TEXT ? &columns[load->target_position].levels
                                                                         : NULL;
}

static char *label_of(const part_load *load, double value)
{
    return levels_of(load) ? g_strdup(levels_name(levels_of(load), (size_t)value)) : number_format(value);
}

/* Prices and ages in days are whole too, but many classes either recur or leave few numbers out. */
static bool may_be_classes(const value_set *set, size_t rows)
{
    if (set->count <= 2 || set->count > MOST_CLASSES)
        return false;
    for (size_t i = 0; i < set->count; i++)
        if (set->values[i] != floor(set->values[i]))
            return false;
    double step = INFINITY;
    for (size_t i = 1; i < set->count; i++)
        step = fmin(step, set->values[i] - set->values[i - 1]);
    double span = (set->values[set->count - 1] - set->values[0]) / step + 1;
    return set->count <= FEW_VALUES || rows >= LEAST_ROWS_PER_CLASS * set->count || (double)set->count >= 0.75 * span;
}

static bool choose_task(const part_load *load, const value_set *set, dataset *data, GError **error)
{
    const char *name = load->target_file->in->name;
    if (load->spec->values[KEY_TASK])
        data->task = spec_is(load->spec, KEY_TASK, "regression") ? TASK_REGRESSION : TASK_CLASSIFICATION;
    else if (levels_of(load) || set->count == 2)
        data->task = TASK_CLASSIFICATION;
    else
        data->task = TASK_REGRESSION;
    if (!load->spec->values[KEY_TASK] && data->task == TASK_REGRESSION && may_be_classes(set, load->part->targets->len))
        source_ask(
            data->source,
            "%s: the target (%s) has %zu different whole numbers, which may be classes or quantities; set `task: "
            "classification` or `task: regression`",
            load->file->in->name, data->target, set->count);
    if (data->task == TASK_CLASSIFICATION && set->count == 1)
        return input_error(error,
                           "%s: the target (%s) has one class, so every prediction would be right; check `target` and "
                           "that the file is whole, or set `target: none`",
                           name, data->target);
    return data->task == TASK_REGRESSION || set->count <= MOST_CLASSES ||
           input_error(error, "%s: the target (%s) has more classes than the limit of %d; check `target` and `task`",
                       name, data->target, MOST_CLASSES);
}

/* An ARFF file may declare grades as nominal. */
static bool read_levels_as_numbers(const part_load *load, const char *target, GError **error)
{
    const level_set *levels = levels_of(load);
    GArray *targets = load->part->targets;
    for (size_t i = 0; levels && i < targets->len; i++) {
        double *value = &g_array_index(targets, double, i);
        const char *text = levels_name(levels, (size_t)*value);
        if (number_parse(text, strlen(text), '.', value))
            continue;
        return input_error(error,
                           "%s: the target (%s) holds text such as \"%s\", which regression cannot use; check "
                           "`target` and `task`",
                           load->target_file->in->name, target, text_shown(text).text);
    }
    return true;
}

static bool refuse_class(const part_load *load, size_t row, const dataset *data, GError **error)
{
    reader *file = load->target_file;
    g_autofree char *label = label_of(load, g_array_index(load->part->targets, double, row));
    g_autofree char *suggestion = suggest_name(text_shown(label).text, (const char *const *)data->class_names);
    file->line = g_array_index(load->lines, size_t, row);
    file->rows = row + 1;
    return reader_error(file, file->columns ? load->target_position : NO_COLUMN, error,
                        "the class \"%s\" is not in the training file; correct it or remove the row%s",
                        text_shown(label).text, suggestion);
}

static bool number_classes(const part_load *load, const level_set *classes, const dataset *data, GError **error)
{
    GArray *targets = load->part->targets;
    value_set set = values_of(targets);
    size_t indices[MOST_CLASSES + 1] = {0};
    for (size_t i = 0; i < set.count; i++) {
        g_autofree char *label = label_of(load, set.values[i]);
        indices[i] = levels_find(classes, label);
    }
    /* A set that was cut short has more values than there are classes, so an unknown one comes before any it lacks. */
    for (size_t i = 0; i < targets->len; i++) {
        double *value = &g_array_index(targets, double, i);
        size_t index = indices[place_of(&set, *value)];
        if (index == NO_LEVEL)
            return refuse_class(load, i, data, error);
        *value = (double)index;
    }
    return true;
}

static char *target_name(const part_load *load)
{
    const reader *file = load->target_file;
    if (load->labels || !file->columns)
        return g_strdup("label");
    const char *name = file->columns[load->target_position].name;
    return name && *name ? g_strdup(name) : g_strdup(reader_column_title(file, load->target_position).text);
}

bool load_targets(part_load *loads, size_t count, dataset *data, GError **error)
{
    if (!loads->target_file)
        return !loads->spec->values[KEY_TASK] ||
               input_error(error, "%s: `task` needs targets; set `labels_path`", loads->file->in->name);
    data->target = target_name(loads);
    value_set set = values_of(loads->part->targets);
    if (!choose_task(loads, &set, data, error))
        return false;

    g_auto(level_set) classes = {0};
    if (data->task == TASK_CLASSIFICATION) {
        GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, true);
        for (size_t i = 0; i < set.count; i++)
            g_ptr_array_add(names, label_of(loads, set.values[i]));
        sort_labels(names);
        data->class_count = names->len;
        data->class_names = (char **)g_ptr_array_free(names, false);
        for (char **name = data->class_names; *name; name++)
            levels_add(&classes, *name);
    }
    for (const part_load *load = loads; load < loads + count; load++)
        if (data->class_names ? !number_classes(load, &classes, data, error)
                              : !read_levels_as_numbers(load, data->target, error))
            return false;
    return true;
}

/* ---- Classes past 2^53, where a double holds only some whole numbers, are told apart by their digits ---- */

void large_classes_note(part_load *load, double target)
{
    level_set *labels = &load->target_digits;
    const char *digits = load->target_file->large_target;
    if (levels_count(labels) > MOST_CLASSES)
        return;
    if (!load->large_rows)
        load->large_rows = g_array_new(false, false, sizeof(large_row));
    size_t known = levels_count(labels);
    large_row row = {load->part->targets->len - 1, levels_add(labels, digits)};
    for (size_t i = 0; row.code == known && i < known; i++)
        load->merges_targets |= g_ascii_strtod(levels_name(labels, i), NULL) == target;
    g_array_append_val(load->large_rows, row);
}

static bool code_targets(part_load *load, GError **error)
{
    GArray *targets = load->part->targets, *rows = load->large_rows;
    for (size_t i = 0, next = 0; i < targets->len; i++) {
        double *target = &g_array_index(targets, double, i);
        if (rows && next < rows->len && g_array_index(rows, large_row, next).row == i) {
            *target = (double)g_array_index(rows, large_row, next++).code;
        } else {
            g_autofree char *name = number_format(*target);
            *target = (double)levels_add(&load->target_digits, name);
        }
        if (levels_count(&load->target_digits) > MOST_CLASSES)
            return input_error(error, "%s: the target has more classes than the limit of %d; check `target` and `task`",
                               load->target_file->in->name, MOST_CLASSES);
    }
    return true;
}

bool large_classes_settle(part_load *loads, size_t count, GError **error)
{
    bool has_large = false, merges = false;
    for (const part_load *load = loads; load < loads + count; load++) {
        has_large |= load->large_rows != NULL;
        merges |= load->merges_targets && levels_count(&load->target_digits) <= MOST_CLASSES;
    }
    if (!has_large || spec_is(loads->spec, KEY_TASK, "regression"))
        return true;
    bool are_two = loads->large_rows && levels_count(&loads->target_digits) == 2 &&
                   loads->large_rows->len == loads->part->targets->len;
    if (!loads->spec->values[KEY_TASK] && !are_two)
        return !merges || input_error(error,
                                      "%s: the target has whole numbers past 2^53, which may be classes or quantities; "
                                      "set `task: classification` or `task: regression`",
                                      loads->target_file->in->name);
    for (part_load *load = loads; load < loads + count; load++) {
        if (!code_targets(load, error))
            return false;
        load->targets_are_codes = true;
    }
    return true;
}
