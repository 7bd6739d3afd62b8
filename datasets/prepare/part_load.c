#include "common/error.h"
#include "datasets/prepare/loading.h"

#include <math.h>

enum { MOST_NAMED = 8 };

/* Reads the row's target from the labels' file, or checks that it has ended too. */
static bool next_label(part_load *load, read_result of_file, raw_row *label)
{
    read_result result = reader_next(load->labels, label, &load->error);
    if (result == READ_FAILED || result == of_file)
        return result != READ_FAILED;
    const reader *shorter = result == READ_END ? load->labels : load->file;
    const reader *longer = result == READ_END ? load->file : load->labels;
    return input_error(
        &load->error, "%s: the file ends after %zu rows, but %s has more; each row needs one label%s",
        shorter->in->name, shorter->rows, longer->in->name,
        longer->has_names || longer->format->is_binary ? "" : ", and a header of numbers needs `header: true`");
}

/* Counts a split's copy too, where it will hold every row. Widths only grow, so this never overstates the need. */
static bool check_memory(part_load *load, size_t width, bool copies_all)
{
    const row_table *table = &load->part->table;
    size_t needed = table->bytes + (copies_all ? table->rows * width * sizeof(double) : 0);
    if (table->rows >= G_MAXINT / sizeof(double))
        return reader_error(load->file, NO_COLUMN, &load->error, "there are more rows than the limit of %zu",
                            table->rows);
    return needed <= load->memory_limit ||
           source_too_large(load->file->in->name, (double)needed, load->memory_limit, &load->error);
}

static bool keep_row(part_load *load, raw_row row, raw_row label)
{
    source_part *part = load->part;
    if (load->target_file) {
        double target = raw_row_get(label, load->target_position) + 0.0;
        g_array_append_val(part->targets, target);
        large_classes_note(load, target);
        if (load->lines)
            g_array_append_val(load->lines, load->target_file->line);
        /* The table does not need the target, which could keep it from narrowing the row. */
        if (!load->labels)
            load->file->cells[load->target_position] = 0;
        row.width -= !load->labels && load->target_position + 1 == row.width;
    }
    return row_table_add(&part->table, row) ||
           reader_error(load->file, NO_COLUMN, &load->error, "there is no memory for more rows");
}

static void count_gaps(const reader *file, raw_row row, size_t *gaps)
{
    for (size_t j = 0; j < file->width; j++)
        gaps[j] += file->columns[j].kind != COLUMN_UNUSED && isnan(raw_row_get(row, j));
}

/* Names the columns with most gaps, and zeroes their counts on the way. */
static void refuse_all_dropped(part_load *load, size_t *gaps)
{
    const reader *file = load->file;
    g_autoptr(GPtrArray) worst = g_ptr_array_new_with_free_func(g_free);
    while (gaps && worst->len < MOST_NAMED) {
        size_t most = 0;
        for (size_t j = 1; j < file->width; j++)
            most = gaps[j] > gaps[most] ? j : most;
        if (!gaps[most])
            break;
        g_autofree char *title = reader_column_title(file, most);
        g_ptr_array_add(worst, g_strdup_printf("%s lacks %zu", title, gaps[most]));
        gaps[most] = 0;
    }
    g_autofree char *columns = join_some(worst);
    if (worst->len)
        input_error(&load->error,
                    "%s: every row has a missing value; of %zu, %s; list such columns under `drop`, or set `missing: "
                    "mean`",
                    file->in->name, load->dropped_rows, columns);
    else
        input_error(&load->error, "%s: every label is missing", (load->labels ? load->labels : file)->in->name);
}

void part_load_run(part_load *load)
{
    reader *file = load->file;
    bool drops_missing = spec_is(load->spec, KEY_MISSING, "drop");
    bool copies_all = !load->spec->values[KEY_MAX_TRAIN] && !load->spec->values[KEY_DROP];
    if (load->target_file)
        load->part->targets = g_array_new(false, false, sizeof(double));
    file->faults = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autofree size_t *gaps = drops_missing && file->columns ? g_new0(size_t, file->width) : NULL;
    for (;;) {
        raw_row row = {0};
        read_result result = reader_next(file, &row, &load->error);
        raw_row label = row;
        if (result == READ_FAILED || (load->labels && !next_label(load, result, &label)))
            return;
        if (result == READ_END)
            break;
        bool has_missing = file->has_missing || (load->labels && load->labels->has_missing);
        *(drops_missing ? &load->dropped_rows : &load->filled_rows) += has_missing;
        if (gaps && file->has_missing && !load->part->table.rows)
            count_gaps(file, row, gaps);
        if (has_missing && drops_missing)
            continue;
        if (!keep_row(load, row, label) || !check_memory(load, file->width - MIN(file->width, 2), copies_all))
            return;
    }
    if (!load->part->table.rows && load->dropped_rows)
        refuse_all_dropped(load, gaps);
    else if (!load->part->table.rows)
        input_error(&load->error, "%s: no rows of data were found", file->in->name);
}
