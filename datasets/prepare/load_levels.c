#include "common/error.h"
#include "common/number.h"
#include "datasets/prepare/loading.h"

#include <math.h>
#include <string.h>

/* With fewer levels than this, a column may well be a small table's real category. */
enum { LEAST_IDENTIFIERS = 10 };

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_numbers(const void *a, const void *b)
{
    double first = g_ascii_strtod(*(char *const *)a, NULL), second = g_ascii_strtod(*(char *const *)b, NULL);
    return first == second ? compare_texts(a, b) : (first > second) - (first < second);
}

void sort_labels(GPtrArray *labels)
{
    bool are_numbers = true;
    double unused;
    for (size_t i = 0; i < labels->len; i++)
        are_numbers &= number_parse(labels->pdata[i], strlen(labels->pdata[i]), '.', &unused);
    g_ptr_array_sort(labels, are_numbers ? compare_numbers : compare_texts);
}

/* A level that is only declared, or only in rows that were dropped, makes no feature. */
static void add_used_levels(const part_load *load, size_t position, level_set *all)
{
    const level_set *levels = &load->file->columns[position].levels;
    const row_table *table = &load->part->table;
    size_t unseen = levels_count(levels);
    g_autofree bool *seen = g_new0(bool, unseen);
    for (size_t i = 0; i < table->rows && unseen; i++) {
        double code = raw_row_get(row_table_get(table, i), position);
        if (isnan(code) || seen[(size_t)code])
            continue;
        seen[(size_t)code] = true;
        unseen--;
        levels_add(all, levels_name(levels, (size_t)code));
    }
}

/* As in 1.5lbs and 20lbs, which one cell alone cannot tell from labels. */
static bool share_a_unit(const level_set *all)
{
    const char *unit = NULL;
    bool has_fraction = false;
    for (size_t code = 0; code < levels_count(all); code++) {
        const char *name = levels_name(all, code);
        double value;
        const char *rest = number_scan(name, strchr(name, ',') ? ',' : '.', &value);
        if (!rest || (unit && !g_str_equal(unit, rest)))
            return false;
        unit = rest;
        has_fraction |= value != floor(value);
    }
    return has_fraction;
}

static bool check_levels(const part_load *loads, size_t count, const level_set *all, size_t column, bool is_declared,
                         GError **error)
{
    const reader *file = loads[0].file;
    g_autofree char *title = reader_column_title(file, column);
    size_t levels = levels_count(all), own = levels_count(&file->columns[column].levels);
    if (!levels)
        return input_error(error, "%s: %s has no values; list it under `drop`", file->in->name, title);
    if (!is_declared && share_a_unit(all)) {
        g_autofree char *shown = text_shown(levels_name(all, 0));
        return input_error(error,
                           "%s: %s holds numbers with units, such as \"%s\"; save plain numbers, or list the column "
                           "under `drop` or `categorical`",
                           file->in->name, title, shown);
    }
    if (!is_declared && own >= LEAST_IDENTIFIERS && 2 * own > loads[0].part->table.rows)
        return input_error(error,
                           "%s: %s has %zu different texts in %zu rows, as an identifier does; list it under `drop`, "
                           "or under `categorical` to code them all",
                           file->in->name, title, own, loads[0].part->table.rows);
    for (size_t code = 0; !is_declared && code < levels; code++) {
        const char *twin = levels_near_twin(all, levels_name(all, code));
        g_autofree char *shown = twin ? text_shown(levels_name(all, code)) : NULL;
        if (twin)
            return input_error(
                error,
                "%s: %s: \"%s\" is spelt a little differently in the training file; spell them alike, or "
                "list the column under `categorical` to keep both",
                loads[count - 1].file->in->name, title, shown);
    }
    return true;
}

/* False if the column raises a question, and is left out for now. */
static bool code_column(part_load *loads, size_t count, dataset_source *source, size_t column)
{
    column_layout *layout = &source->layout;
    g_auto(level_set) all = {0};
    g_auto(level_set) sorted = {0};
    for (part_load *load = loads; load < loads + count; load++)
        add_used_levels(load, load->sources[column].position, &all);
    g_autoptr(GError) fault = NULL;
    if (!check_levels(loads, count, &all, column, layout->columns[column].is_declared, &fault)) {
        source_ask(source, fault->message);
        layout->columns[column].kind = COLUMN_UNUSED;
        return false;
    }
    g_assert(all.names);
    sort_labels(all.names);
    layout->columns[column].levels = g_strdupv((char **)all.names->pdata);
    for (char **name = layout->columns[column].levels; *name; name++)
        levels_add(&sorted, *name);
    for (part_load *load = loads; load < loads + count; load++) {
        column_source *cells = &load->sources[column];
        const level_set *levels = &load->file->columns[cells->position].levels;
        cells->ranks = g_new(size_t, levels_count(levels) + 1);
        for (size_t code = 0; code < levels_count(levels); code++)
            cells->ranks[code] = levels_find(&sorted, levels_name(levels, code));
    }
    return true;
}

/* C4.5's rows may end in a period, which UCI's Adult has in its test file alone. */
static void forgive_final_periods(const level_set *training, level_set *test)
{
    for (size_t code = 0; code < levels_count(test); code++) {
        char *name = test->names->pdata[code];
        g_autofree char *stem = g_str_has_suffix(name, ".") ? g_strndup(name, strlen(name) - 1) : NULL;
        if (stem && levels_find(training, name) == NO_LEVEL && levels_find(training, stem) != NO_LEVEL)
            name[strlen(stem)] = '\0';
    }
}

/* Asks about the faults that reading set aside, and leaves their columns out of the later checks. */
static void ask_about_faults(const part_load *load, dataset_source *source)
{
    const reader *file = load->file;
    for (size_t i = 0; i < file->faults->len; i++)
        source_ask(source, file->faults->pdata[i]);
    for (size_t j = 0; file->faults->len && j < source->layout.count; j++)
        if (layout_is_feature(&source->layout, j) && file->columns[load->sources[j].position].kind == COLUMN_UNUSED)
            source->layout.columns[j].kind = COLUMN_UNUSED;
}

void load_levels(part_load *loads, size_t count, dataset_source *source)
{
    column_layout *layout = &source->layout;
    for (const part_load *load = loads; load < loads + count; load++)
        ask_about_faults(load, source);
    const part_load *test = &loads[count - 1];
    if (test != loads && loads->target_file && loads->target_file->columns && test->target_file->columns)
        forgive_final_periods(&loads->target_file->columns[loads->target_position].levels,
                              &test->target_file->columns[test->target_position].levels);
    size_t coded = 0, features = 0, last = 0;
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j) || layout->columns[j].kind != COLUMN_TEXT)
            continue;
        if (!code_column(loads, count, source, j))
            continue;
        coded++;
        features += g_strv_length(layout->columns[j].levels);
        last = j;
    }
    if (!coded)
        return;
    g_autofree char *title =
        coded == 1 ? reader_column_title(loads[0].file, last) : g_strdup_printf("%zu text columns", coded);
    g_string_append_printf(source->notes, "; %s one-hot coded as %zu", title, features);
}
