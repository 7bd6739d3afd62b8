#include "cli/run_table.h"
#include "stats/regime.h"

#include <math.h>
#include <stdio.h>

enum { MOST_LINES = 48, MOST_VALUE_COLUMNS = 5, LABEL_COLUMNS = 2 };

static char *label(const char *name, const char *params)
{
    return *params ? g_strdup_printf("%s (%s)", name, params) : g_strdup(name);
}

/* Its keys are many, so they are shown only to tell it from another of the same name. */
static char *dataset_label(const sweep_config *config, const dataset_choice *data)
{
    size_t namesakes = 0;
    for (size_t i = 0; i < config->dataset_count; i++)
        namesakes += g_str_equal(config->datasets[i].name, data->name);
    return label(data->name, namesakes > 1 ? data->params : "");
}

/* One line of a table: a variant and precision at one width, over all splits and seeds. */
typedef struct {
    size_t unit, width;
    size_t ok, failed;
    double sums[COLUMN_COUNT];
    size_t counts[COLUMN_COUNT];
} mean_line;

static mean_line average(const sweep *run, const planned_stage *first_split, size_t unit, size_t width)
{
    const sweep_config *config = run->plan->config;
    mean_line line = {unit, width};
    for (size_t split = 0; split < first_split->dataset->choice->split_count; split++)
        for (size_t seed = 0; seed < config->seed_count; seed++) {
            cell_record record;
            size_t row = plan_row(run->plan, first_split + split * config->kernel_count, unit, width, seed);
            if (!ledger_read(run->ledger, row, &record))
                continue;
            line.ok += record.status == CELL_OK;
            line.failed += record.status == CELL_FAILED;
            for (size_t column = 0; column < COLUMN_COUNT; column++)
                if (!isnan(record.values[column])) {
                    line.sums[column] += record.values[column];
                    line.counts[column]++;
                }
            cell_record_clear(&record);
        }
    return line;
}

/* The grid's index of the largest width that the unit accepts, or of the largest of all if it accepts none. */
static size_t widest(const unit_plan *unit, const width_grid *grid)
{
    size_t best = unit->accepted ? unit->indices[0] : 0;
    for (size_t i = 0; i < grid->count; i++)
        if ((!unit->declined[i] || !unit->accepted) && grid->values[i] > grid->values[best])
            best = i;
    return best;
}

static size_t choose_columns(const GArray *lines, column_id *columns)
{
    size_t count = 0;
    for (column_id column = 0; column < COLUMN_COUNT && count < MOST_VALUE_COLUMNS; column++) {
        bool present = false;
        for (size_t i = 0; i < lines->len; i++)
            present |= g_array_index(lines, mean_line, i).counts[column] > 0;
        if (present && (column_table[column].kind == KIND_ERROR || column_table[column].kind == KIND_COST))
            columns[count++] = column;
    }
    return count;
}

/* The first column goes to the left and the others to the right, but for the last, which is a remark. */
static void print_aligned(const GPtrArray *cells, size_t columns)
{
    g_autofree size_t *widths = g_new0(size_t, columns);
    for (size_t i = 0; i < cells->len; i++)
        widths[i % columns] = MAX(widths[i % columns], (size_t)g_utf8_strlen(cells->pdata[i], -1));
    for (size_t i = 0; i < cells->len; i++) {
        const char *text = cells->pdata[i];
        int padding = (int)(widths[i % columns] - (size_t)g_utf8_strlen(text, -1));
        if (i % columns == 0)
            printf("  %s%*s", text, padding, "");
        else if (i % columns < columns - 1)
            printf("  %*s%s", padding, "", text);
        else
            printf("%s%s\n", *text ? "  " : "", text);
    }
}

static char *unit_label(const sweep_config *config, const unit_plan *unit)
{
    g_autofree char *variant = label(unit->variant->entry->variant->name, unit->variant->params);
    return g_strconcat(variant, config->precision_count > 1 ? " " : NULL, rfb_precision_name(unit->precision), NULL);
}

static double line_mean(const mean_line *line, column_id column)
{
    return line->counts[column] ? line->sums[column] / (double)line->counts[column] : NAN;
}

static bool is_at_floor(const planned_stage *stage, const mean_line *line, column_id column)
{
    bool in_float32 = stage->units[line->unit].precision == RFB_FLOAT32;
    return fabs(line_mean(line, column)) <= rounding_floor(column, in_float32, line_mean(line, COLUMN_KERNEL_RMS));
}

static char *format_mean(const planned_stage *stage, const mean_line *line, column_id column)
{
    if (line->counts[column] == 0)
        return g_strdup("-");
    if (is_at_floor(stage, line, column))
        return g_strdup("~0");
    double mean = line_mean(line, column);
    if (fabs(mean) >= 999.5 && fabs(mean) < 1e9)
        return g_strdup_printf("%.0f", mean);
    return g_strdup_printf(column == COLUMN_KERNEL_MSE ? "%.2e" : "%#.4g", mean);
}

static void print_remarks(const planned_stage *stage, const GArray *lines, const column_id *columns, size_t count)
{
    const char *trivial = NULL;
    bool at_floor = false, judged = false;
    for (size_t i = 0; i < lines->len; i++) {
        const mean_line *line = &g_array_index(lines, mean_line, i);
        for (size_t j = 0; j < count; j++)
            at_floor |= is_at_floor(stage, line, columns[j]);
        if (!judged && line->counts[COLUMN_KERNEL_OFF_DIAGONAL]) {
            judged = true;
            trivial =
                trivial_kernel(line_mean(line, COLUMN_KERNEL_OFF_DIAGONAL), line_mean(line, COLUMN_KERNEL_VARIATION));
        }
    }
    if (at_floor)
        puts("  ~0 is an error at the rounding floor.");
    if (trivial)
        printf("  K is %s at this sigma, so kernel errors do not rank the variants.\n", trivial);
}

static void print_table(const sweep_config *config, const planned_stage *stage, const GArray *lines)
{
    column_id columns[MOST_VALUE_COLUMNS];
    size_t count = choose_columns(lines, columns);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cells, g_strdup("variant"));
    g_ptr_array_add(cells, g_strdup("D"));
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(cells, g_strdup(column_table[columns[i]].name));
    g_ptr_array_add(cells, g_strdup(""));

    for (size_t i = 0; i < lines->len; i++) {
        const mean_line *line = &g_array_index(lines, mean_line, i);
        bool repeats = i > 0 && line[-1].unit == line->unit;
        g_ptr_array_add(cells, repeats ? g_strdup("") : unit_label(config, &stage->units[line->unit]));
        g_ptr_array_add(cells, g_strdup_printf("%zu", stage->dataset->widths.values[line->width]));
        for (size_t j = 0; j < count; j++)
            g_ptr_array_add(cells, format_mean(stage, line, columns[j]));
        g_ptr_array_add(cells, line->failed ? g_strdup_printf("%zu failed", line->failed)
                                            : g_strdup(line->ok ? "" : "skipped"));
    }
    const kernel_choice *kernel = &config->kernels[stage->kernel];
    g_autofree char *data_label = dataset_label(config, stage->dataset->choice);
    g_autofree char *kernel_label = label(kernel->type->name, kernel->params);
    printf("\n%s, %s\n", data_label, kernel_label);
    print_aligned(cells, LABEL_COLUMNS + count + 1);
    print_remarks(stage, lines, columns, count);
}

void print_mean_errors(const sweep *run)
{
    const sweep_plan *plan = run->plan;
    const sweep_config *config = plan->config;
    size_t tables = config->dataset_count * config->kernel_count, all_lines = tables * plan->units_per_stage;
    bool every_width = all_lines * config->width_count <= MOST_LINES / 2 || config->width_count == 1;
    size_t shown = 0, room = MOST_LINES;
    for (size_t table = 0; table < tables && (table == 0 || room >= plan->units_per_stage); table++) {
        const planned_dataset *data = &plan->datasets[table / config->kernel_count];
        const planned_stage *stage = &plan->stages[data->first_stage + table % config->kernel_count];
        g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(mean_line));
        for (size_t unit = 0; unit < MIN(plan->units_per_stage, MOST_LINES); unit++, shown++)
            for (size_t i = 0; i < (every_width ? data->widths.count : 1); i++) {
                mean_line line =
                    average(run, stage, unit, every_width ? i : widest(&stage->units[unit], &data->widths));
                g_array_append_val(lines, line);
            }
        print_table(config, stage, lines);
        room -= MIN(room, lines->len + 3);
    }
    printf("\nMeans over seeds and splits%s.", every_width ? "" : ", at the largest D");
    if (shown < all_lines)
        printf(" %zu more combinations of data set, kernel and variant are not shown.", all_lines - shown);
    putchar('\n');
}
