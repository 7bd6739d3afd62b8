/* Classes that are whole numbers past 2^53, where a double holds only some, are told apart by their digits. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/prepare/loading.h"

void large_classes_note(part_load *load, double target)
{
    level_set *labels = &load->target_digits;
    const char *digits = load->target_file->large_target;
    if (!digits || levels_count(labels) > MOST_CLASSES)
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
