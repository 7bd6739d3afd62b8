/* The default scaling of rows from files, and the questions where it would ruin a column. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/prepare/flattening.h"
#include "datasets/prepare/loading.h"

#include <rffbench/random.h>

enum { CELLS_PER_NONZERO = 20, SAMPLE_ROWS = 2048 };

/* A text cell counts as one nonzero, however many features it becomes. */
static bool is_mostly_zeros(const part_load *load, const column_layout *layout)
{
    const row_table *table = &load->part->table;
    size_t width = load->sources[layout->count - 1].position + 1, features = 0, nonzeros = 0;
    g_autofree bool *is_number = g_new0(bool, MAX(width, load->file->width));
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j))
            continue;
        features++;
        is_number[load->sources[j].position] = layout->columns[j].kind == COLUMN_NUMBER;
        nonzeros += layout->columns[j].kind == COLUMN_TEXT ? table->rows : 0;
    }
    for (size_t i = 0; i < table->rows && nonzeros * CELLS_PER_NONZERO < features * table->rows; i++) {
        raw_row row = row_table_get(table, i);
        const raw_pair *pairs = row.cells;
        for (size_t k = 0; k < row.width; k++)
            nonzeros +=
                row.is_pairs ? is_number[pairs[k].at] && pairs[k].value != 0 : is_number[k] && raw_row_get(row, k) != 0;
    }
    return nonzeros * CELLS_PER_NONZERO < features * table->rows;
}

/* One random row from each of `count` equal stretches, so that neither an order nor a period misleads. */
static size_t *sample_stretches(size_t rows, size_t count)
{
    size_t *sample = g_new(size_t, count);
    rfb_rng rng = rfb_rng_stream(0, 0, "dataset", "flattening");
    for (size_t i = 0; i < count; i++)
        sample[i] = i * rows / count + rfb_rng_below(&rng, (i + 1) * rows / count - i * rows / count);
    return sample;
}

static column_moments moments_of_numbers(const part_load *load, const column_layout *layout)
{
    g_autofree layout_column *columns = g_memdup2(layout->columns, layout->count * sizeof *columns);
    column_layout numbers = *layout;
    numbers.columns = columns;
    for (size_t j = 0; j < layout->count; j++)
        columns[j].kind = columns[j].kind == COLUMN_TEXT ? COLUMN_UNUSED : columns[j].kind;
    row_plan *plan = row_plan_new(&numbers, load->sources);
    const row_table *table = &load->part->table;
    g_autofree double *row = g_new(double, layout->count);
    row_plan_apply(plan, row_table_get(table, 0), row);
    column_moments moments = column_moments_new(layout_dim(&numbers), row);
    for (size_t i = 0; i < table->rows; i++) {
        row_plan_apply(plan, row_table_get(table, i), row);
        column_moments_add(&moments, row);
    }
    row_plan_free(plan);
    return moments;
}

/* For rising positions. A row of pairs sheds those that are passed, so that none is searched twice. */
static double next_cell(raw_row *row, size_t position)
{
    for (const raw_pair *pair = row->cells; row->is_pairs && row->width && pair->at < position; row->width--)
        row->cells = ++pair;
    return raw_row_get(*row, position);
}

static char *format_wild(const wild_cells *wild)
{
    g_auto(GStrv) values = g_new0(char *, wild->count + 1);
    for (size_t i = 0; i < wild->count; i++)
        values[i] = number_format(wild->values[i]);
    return g_strjoinv(", ", values);
}

static void ask_about_features(const part_load *load, dataset_source *source, const size_t *sample, size_t count)
{
    const column_layout *layout = &source->layout;
    g_autofree raw_row *rows = g_new(raw_row, count);
    g_autofree double *cells = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = row_table_get(&load->part->table, sample[i]);
    column_moments moments = moments_of_numbers(load, layout);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    for (size_t j = 0, number = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j) || layout->columns[j].kind != COLUMN_NUMBER)
            continue;
        for (size_t i = 0; i < count; i++)
            cells[i] = next_cell(&rows[i], load->sources[j].position);
        wild_cells wild;
        if (!column_is_flattened(&moments, number++, cells, count, &wild))
            continue;
        g_autofree char *title = columns_title(layout, load->file, j), *value = format_wild(&wild);
        g_ptr_array_add(titles, g_strdup_printf("%s %s %s", title, wild.repeats ? "repeats" : "reaches", value));
        if (wild.repeats && !g_ptr_array_find_with_equal_func(codes, value, g_str_equal, NULL))
            g_ptr_array_add(codes, g_steal_pointer(&value));
    }
    column_moments_clear(&moments);
    if (!titles->len)
        return;
    g_autofree char *columns = join_some(titles), *values = codes->len ? join_some(codes) : g_strdup("...");
    g_autofree char *cure =
        g_strdup_printf("`missing_values: [%s]` with `missing: drop` or `mean` if such values stand "
                        "for missing ones, ",
                        values);
    load_ask(load, source,
             "%s, so far from the column's other values that standard scaling would flatten them; set %s`scaling: "
             "robust` to scale by the ordinary values, or `scaling: standard` to insist",
             columns, layout->is_sparse ? "" : cure);
}

static void ask_about_targets(const part_load *load, const dataset *data, const size_t *sample, size_t count)
{
    const GArray *targets = load->part->targets;
    const double *values = &g_array_index(targets, double, 0);
    column_moments moments = column_moments_new(1, values);
    for (size_t i = 0; i < targets->len; i++)
        column_moments_add(&moments, values + i);
    g_autofree double *cells = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        cells[i] = values[sample[i]];
    wild_cells wild;
    if (column_is_flattened(&moments, 0, cells, count, &wild) && wild.repeats) {
        g_autofree char *value = format_wild(&wild);
        load_ask(load, data->source,
                 "the target (%s) repeats %s, far from its other values; set `missing_values: [%s]` with `missing: "
                 "drop` if it stands for a missing one, or `task: regression` to insist",
                 data->target, value, value);
    }
    column_moments_clear(&moments);
}

void load_scaling(const part_load *load, dataset *data)
{
    dataset_source *source = data->source;
    size_t rows = load->part->table.rows, count = MIN(rows, SAMPLE_ROWS);
    g_autofree size_t *sample = sample_stretches(rows, count);
    if (data->task == TASK_REGRESSION && !load->spec->values[KEY_TASK])
        ask_about_targets(load, data, sample, count);
    if (load->spec->values[KEY_SCALING])
        return;
    /* Standard scaling would give a rare word the weight of a common one, and make an outlier of its row. */
    if (is_mostly_zeros(load, &source->layout)) {
        source->scaling = SCALING_NONE;
        g_string_append(source->notes, "; mostly zeros");
    } else {
        ask_about_features(load, source, sample, count);
    }
}
