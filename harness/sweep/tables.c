#include "sweep/tables.h"

#include "common/csv.h"
#include "measure/metric.h"
#include "results/schema.h"

#include <gio/gio.h>
#include <math.h>

enum { FLUSH_BYTES = 1 << 18 };

typedef struct {
    const metric_info *metric;
    GString *text;
    bool has_header;
} side_draft;

typedef struct {
    const sweep_plan *plan;
    const sweep_ledger *ledger;
    owned_files *drafts;
    const _Atomic gint64 *deadline;
    bool *is_written; /* these two by column_id */
    double *values;

    GString *rows;
    /* The text that a cell's rows share: its columns up to D, and those from sigma to d. */
    GString *prefix, *resolved;
    GArray *with_arrays; /* the current cell's records that have any */
    bool starts_first;   /* the first of those is of the first split and seed */
    side_draft *sides;
    size_t side_count;
} table_writer;

static void set_cell_fields(table_writer *writer, const planned_stage *stage, const stage_entrant *entrant,
                            size_t width)
{
    const dataset_choice *data = stage->dataset->choice;
    const kernel_choice *kernel = &writer->plan->config->kernels[stage->kernel];
    cell_key key = {{data->name, data->params, kernel->type->name, kernel->params,
                     entrant->variant->entry->variant->name, entrant->variant->params,
                     rfb_precision_name(entrant->precision)},
                    width};
    schema_append_fields(g_string_truncate(writer->prefix, 0), PART_KEY,
                         &(result_row){key, data->splits[stage->split]});
}

static void set_stage_fields(table_writer *writer, const planned_stage *stage, double sigma)
{
    const planned_dataset *data = stage->dataset;
    result_row row = {
        .sigma = sigma,
        .task = dataset_task_name(data->task),
        .target = data->target,
        .n_train = (double)data->train_rows,
        .n_test = (double)data->test_rows,
        .n_eval = (double)stage->eval_rows,
        .eval_in_sample = stage->eval_in_sample,
        .dim = (double)data->dim,
    };
    schema_append_fields(g_string_truncate(writer->resolved, 0), PART_STAGE, &row);
}

/* Every field ends with a comma, and that of the last becomes the end of the line. */
static void end_line(GString *out)
{
    out->str[out->len - 1] = '\n';
}

static void append_header(table_writer *writer)
{
    for (schema_part part = 0; part < PART_COUNT; part++)
        schema_append_names(writer->rows, part);
    for (metric_list metric = metrics_all(); *metric; metric++)
        for (const column_info *column = metric_columns(*metric); column->name; column++)
            writer->is_written[column_named(column->name)] =
                (*metric)->is_standard || metric_list_has(writer->plan->config->metrics, *metric);
    for (column_id column = 0; column < column_count(); column++)
        if (writer->is_written[column])
            g_string_append_printf(writer->rows, "%s,", column_at(column)->name);
    end_line(writer->rows);
}

static void append_row(table_writer *writer, uint64_t seed, const row_record *record)
{
    /* The reason may quote what a plugin or sampler printed. */
    g_autofree char *reason = record->reason ? g_strdelimit(g_utf8_make_valid(record->reason, -1), "\r\n", ' ') : NULL;
    result_row row = {.seed = seed, .status = record->status, .reason = reason ? reason : ""};
    GString *out = writer->rows;
    g_string_append_len(out, writer->prefix->str, (gssize)writer->prefix->len);
    schema_append_fields(out, PART_SEED, &row);
    g_string_append_len(out, writer->resolved->str, (gssize)writer->resolved->len);
    schema_append_fields(out, PART_OUTCOME, &row);
    record_get_all(record, writer->values);
    for (column_id column = 0, count = column_count(); column < count; column++) {
        double value = writer->values[column];
        if (!writer->is_written[column])
            continue;
        if (!isnan(value) && column_at(column)->role == ROLE_FLAG)
            g_string_append(out, value != 0 ? "true" : "false");
        else
            csv_append_number(out, value);
        g_string_append_c(out, ',');
    }
    end_line(out);
}

/* A side table that never has text is drafted all the same, so that an earlier run's goes. */
static bool move_to_draft(table_writer *writer, const char *name, GString *text, GError **error)
{
    owned_files_draft(writer->drafts, name);
    bool written = text->len == 0 || owned_files_append(writer->drafts, name, text->str, text->len, error);
    g_string_truncate(text, 0);
    return written;
}

static bool flush(table_writer *writer, GError **error)
{
    if (g_get_monotonic_time() > *writer->deadline) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "there was no time to write the results");
        return false;
    }
    for (size_t i = 0; i < writer->side_count; i++)
        if (!move_to_draft(writer, writer->sides[i].metric->table->file_name, writer->sides[i].text, error))
            return false;
    return move_to_draft(writer, RESULTS_NAME, writer->rows, error);
}

static bool flush_if_long(table_writer *writer, GError **error)
{
    size_t length = writer->rows->len;
    for (size_t i = 0; i < writer->side_count; i++)
        length += writer->sides[i].text->len;
    return length < FLUSH_BYTES || flush(writer, error);
}

static void append_side_table(table_writer *writer, side_draft *side)
{
    const side_table *table = side->metric->table;
    /* A seed that was the first in an earlier config has kept more than is wanted now. */
    size_t wanted = side->metric->first_only ? writer->starts_first : writer->with_arrays->len, count = 0;
    g_autofree record_array *seeds = g_new(record_array, wanted);
    for (size_t i = 0; i < wanted; i++) {
        const record_array *array =
            record_find_array(&g_array_index(writer->with_arrays, row_record, i), table->file_name);
        if (array)
            seeds[count++] = *array;
    }
    if (count == 0)
        return;
    if (!side->has_header) {
        schema_append_names(side->text, PART_KEY);
        g_string_append_printf(side->text, "%s\n", table->header);
    }
    side->has_header = true;
    table->append(side->text, writer->prefix->str, seeds, count);
}

static bool append_cell(table_writer *writer, const planned_stage *stage, size_t entrant, size_t width, GError **error)
{
    const sweep_config *config = writer->plan->config;
    set_cell_fields(writer, stage, &stage->entrants[entrant], stage->dataset->widths.values[width]);
    for (size_t seed = 0; seed < config->seed_count; seed++) {
        row_record record;
        if (!ledger_read(writer->ledger, plan_row(writer->plan, stage, entrant, width, seed), &record))
            continue;
        /* A search may be under way, so its sigma is known only once a row is. */
        if (stage->search_count > 0)
            set_stage_fields(writer, stage, plan_sigma(writer->plan, stage, entrant, width));
        append_row(writer, config->seeds[seed], &record);
        writer->starts_first |= record.array_count > 0 && plan_is_first(stage, seed);
        if (record.array_count > 0)
            g_array_append_val(writer->with_arrays, record);
        else
            record_clear(&record);
        if (!flush_if_long(writer, error))
            return false;
    }
    for (size_t i = 0; i < writer->side_count; i++)
        append_side_table(writer, &writer->sides[i]);
    g_array_set_size(writer->with_arrays, 0);
    writer->starts_first = false;
    return true;
}

static bool append_all(table_writer *writer, GError **error)
{
    const sweep_plan *plan = writer->plan;
    append_header(writer);
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        set_stage_fields(writer, stage, stage->sigma);
        for (size_t entrant = 0; entrant < plan->entrant_count; entrant++)
            for (size_t width = 0; width < stage->dataset->widths.count; width++)
                if (!append_cell(writer, stage, entrant, width, error))
                    return false;
    }
    return flush(writer, error);
}

bool tables_draft(const sweep_plan *plan, const sweep_ledger *ledger, owned_files *drafts,
                  const _Atomic gint64 *deadline, GError **error)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(GString) prefix = g_string_new(NULL);
    g_autoptr(GString) resolved = g_string_new(NULL);
    g_autoptr(GArray) with_arrays = g_array_new(FALSE, FALSE, sizeof(row_record));
    g_array_set_clear_func(with_arrays, (GDestroyNotify)record_clear);
    g_autofree bool *is_written = g_new(bool, column_count());
    g_autofree double *values = g_new(double, column_count());
    g_autofree side_draft *sides = g_new(side_draft, metric_list_length(metrics_all()));
    table_writer writer = {plan, ledger, drafts, deadline, is_written, values, rows, prefix, resolved, with_arrays};
    writer.sides = sides;
    for (metric_list metric = metrics_all(); *metric; metric++)
        if ((*metric)->table)
            sides[writer.side_count++] = (side_draft){*metric, g_string_new(NULL)};
    bool done = append_all(&writer, error);
    for (size_t i = 0; i < writer.side_count; i++)
        g_string_free(sides[i].text, TRUE);
    return done;
}
