#include "measure/metric.h"

#include "common/csv.h"
#include "common/error.h"

#include <rffbench/linalg.h>

static metric_list all_metrics;

void metrics_register(metric_list table)
{
    all_metrics = table;
    for (metric_list metric = table; *metric; metric++) {
        for (const column_info *column = metric_columns(*metric); column->name; column++) {
            column_register(column);
            record_reserve_tag(column->name);
        }
        if ((*metric)->table)
            record_reserve_tag((*metric)->table->file_name);
    }
}

metric_list metrics_all(void)
{
    return all_metrics;
}

const metric_info *metric_named(const char *name)
{
    metric_list metric = all_metrics;
    while (*metric && !g_str_equal((*metric)->name, name))
        metric++;
    return *metric;
}

const column_info *metric_columns(const metric_info *metric)
{
    static const column_info none = {NULL};
    return metric->columns ? metric->columns : &none;
}

bool metric_applies(const metric_info *metric, const sweep_stage *stage)
{
    return !metric->method->applies || metric->method->applies(stage);
}

size_t metric_list_length(metric_list list)
{
    size_t length = 0;
    while (list[length])
        length++;
    return length;
}

bool metric_list_has(metric_list list, const metric_info *metric)
{
    while (*list && *list != metric)
        list++;
    return *list != NULL;
}

const metric_info **metric_list_complete(metric_list asked)
{
    const metric_info **list = g_new0(const metric_info *, metric_list_length(all_metrics) + 1), **next = list;
    for (metric_list metric = all_metrics; *metric; metric++) {
        bool wanted = metric_list_has(asked, *metric);
        for (metric_list other = asked; *other && (*metric)->accompanies; other++)
            wanted |= (*metric)->accompanies(*other);
        if (wanted)
            *next++ = *metric;
    }
    return list;
}

const metric_info **metric_list_in_phase(metric_list list, metric_phase phase)
{
    const metric_info **part = g_new0(const metric_info *, metric_list_length(list) + 1), **next = part;
    for (; *list; list++)
        if ((*list)->phase == phase)
            *next++ = *list;
    return part;
}

const metric_method *pass_method(const sweep_pass *pass, size_t index)
{
    const metric_info *metric = pass->metrics[index];
    for (size_t i = 0; i < index; i++)
        if (pass->metrics[i]->method == metric->method)
            return NULL;
    return (pass->is_first || !metric->first_only) && metric_applies(metric, pass->stage) ? metric->method : NULL;
}

const pass_work *pass_new_work(const sweep_pass *pass, size_t index)
{
    const pass_work *work = pass->metrics[index]->method->needs;
    if (!work || !pass_method(pass, index))
        return NULL;
    for (size_t i = 0; i < index; i++)
        if (pass->metrics[i]->method->needs == work && pass_method(pass, i))
            return NULL;
    return work;
}

bool pass_does_work(const sweep_pass *pass, const pass_work *work)
{
    for (size_t i = 0; work && pass->metrics[i]; i++)
        if (pass_new_work(pass, i) == work)
            return true;
    return false;
}

static size_t training_rows(const sweep_stage *stage)
{
    return stage->split->x_train.rows;
}

const size_limit training_row_limit = {training_rows, 10000, "training rows", "set max_train"};

owned_matrix rows_copy(rfb_rows rows)
{
    owned_matrix copy = owned_matrix_new(rows.raw.rows, rows.raw.cols);
    rfb_rows_read(&rows, 0, copy);
    return copy;
}

owned_matrix rows_pick(rfb_view rows, const size_t *indices, size_t count)
{
    owned_matrix picked = owned_matrix_new(count, rows.cols);
    rfb_rows_gather(&(rfb_rows){.raw = rows}, indices, picked);
    return picked;
}

bool finite_features(const rfb_map *map, rfb_view x, rfb_matrix out, GError **error)
{
    pass_features(map, x, out);
    return rfb_all_finite(rfb_as_view(out)) || input_error(error, FEATURES_NOT_FINITE);
}

void append_side_line(GString *out, const char *prefix, const double *values, size_t count)
{
    g_string_append(out, prefix);
    for (size_t i = 0; i < count; i++) {
        csv_append_number(out, values[i]);
        g_string_append_c(out, i + 1 < count ? ',' : '\n');
    }
}
