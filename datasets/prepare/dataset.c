#include "common/error.h"
#include "datasets/prepare/source.h"
#include "datasets/sources/catalogue.h"
#include "datasets/sources/generators.h"

#include <math.h>

static const double DEFAULT_TEST_FRACTION = 0.2;

const char *dataset_task_name(dataset_task task)
{
    return task == TASK_REGRESSION ? "regression" : task == TASK_CLASSIFICATION ? "classification" : "";
}

bool source_too_large(const char *what, double needed, size_t memory_limit, GError **error)
{
    g_autofree char *need = g_format_size((guint64)fmin(needed, 1e19)), *limit = g_format_size(memory_limit);
    /* Reading stops just past the limit, and then the whole need is unknown. */
    bool is_known = !g_str_equal(need, limit);
    return input_error(error,
                       "%s: as dense numbers the data needs %s %s of memory, and the limit is %s; use fewer rows "
                       "or columns, or allow more memory",
                       what, is_known ? "at least" : "more than", need, limit);
}

void source_ask(dataset_source *source, const char *question)
{
    g_string_append_printf(source->questions, "%s%s", source->questions->len ? "\n" : "", question);
}

static bool fill_source(const dataset_spec *spec, size_t memory_limit, dataset *data, GError **error)
{
    if (spec->generator)
        return generator_run(spec, memory_limit, data, error);
    if (spec->entry)
        return catalogue_read(spec, memory_limit, data, error);
    const char *paths[FILE_COUNT];
    for (spec_key key = 0; key < (spec_key)FILE_COUNT; key++)
        paths[key] = spec_text(spec, key);
    return source_read_files(spec, paths, NULL, memory_limit, data, error);
}

static bool count_rows(const dataset_spec *spec, dataset *data, GError **error)
{
    dataset_source *source = data->source;
    double fraction = spec_number(spec, KEY_TEST_FRACTION, DEFAULT_TEST_FRACTION);
    data->train_rows = source->parts[PART_MAIN].table.rows;
    data->test_rows = source->parts[PART_TEST].table.rows;
    source->in_sample = fraction == 0;
    if (!data->test_rows && !source->in_sample) {
        if (data->train_rows < 2)
            return input_error(error, "%s: one row cannot be split; add rows or set `test_fraction: 0`", spec->name);
        size_t share = (size_t)round(fraction * (double)data->train_rows);
        data->test_rows = CLAMP(share, 1, data->train_rows - 1);
        data->train_rows -= data->test_rows;
    }
    data->train_rows = (size_t)fmin((double)data->train_rows, spec_number(spec, KEY_MAX_TRAIN, INFINITY));
    if (source->in_sample)
        data->test_rows = data->train_rows;
    return true;
}

static bool check_memory(dataset *data, size_t memory_limit, GError **error)
{
    const dataset_source *source = data->source;
    for (const source_part *part = source->parts; part < source->parts + PART_COUNT; part++)
        data->bytes +=
            part->table.bytes + ((part->targets != NULL) + (part->truth != NULL)) * part->table.rows * sizeof(double);
    size_t split_rows = data->train_rows + (source->in_sample ? 0 : data->test_rows);
    double needed = (double)data->bytes + (double)split_rows * (double)data->dim * sizeof(double);
    return needed <= (double)memory_limit || source_too_large(source->name, needed, memory_limit, error);
}

static char *summarise(const dataset *data)
{
    GString *text = g_string_new(NULL);
    if (data->source->in_sample)
        g_string_printf(text, "%zu rows for both training and testing", data->train_rows);
    else
        g_string_printf(text, "%zu training and %zu test rows", data->train_rows, data->test_rows);
    g_string_append_printf(text, ", %zu feature%s; ", data->dim, data->dim == 1 ? "" : "s");
    if (data->task == TASK_CLASSIFICATION)
        g_string_append_printf(text, "%zu classes in %s", data->class_count, data->target);
    else if (data->task == TASK_REGRESSION)
        g_string_append_printf(text, "regression on %s", data->target);
    else
        g_string_append(text, "no targets");
    g_string_append_printf(text, "%s; scaling: %s", data->source->notes->str, data->scaling);
    return g_string_free(text, false);
}

dataset *dataset_load(const dataset_spec *spec, size_t memory_limit, GError **error)
{
    g_autoptr(dataset) data = g_new0(dataset, 1);
    dataset_source *source = data->source = g_new0(dataset_source, 1);
    source->name = g_strdup(spec->name);
    source->notes = g_string_new(NULL);
    source->questions = g_string_new(NULL);
    source->fills_missing = spec_is(spec, KEY_MISSING, "mean");
    for (scaling_rule rule = 0; scaling_names[rule]; rule++)
        if (spec_is(spec, KEY_SCALING, scaling_names[rule]))
            source->scaling = rule;
    g_autoptr(GError) cause = NULL;
    if (!fill_source(spec, memory_limit, data, &cause))
        source_ask(source, cause->message);
    if (source->questions->len) {
        input_error(error, "%s", source->questions->str);
        return NULL;
    }
    data->dim = layout_dim(&source->layout);
    data->scaling = scaling_names[source->scaling];
    if (!count_rows(spec, data, error) || !check_memory(data, memory_limit, error))
        return NULL;
    data->summary = summarise(data);
    return g_steal_pointer(&data);
}

void dataset_free(dataset *data)
{
    if (!data)
        return;
    dataset_source *source = data->source;
    for (source_part *part = source->parts; part < source->parts + PART_COUNT; part++) {
        row_table_clear(&part->table);
        row_plan_free(part->plan);
        g_clear_pointer(&part->targets, g_array_unref);
        g_free(part->truth);
    }
    layout_clear(&source->layout);
    g_string_free(source->notes, true);
    g_string_free(source->questions, true);
    g_free(source->name);
    g_free(source);
    g_free(data->target);
    g_strfreev(data->class_names);
    g_free(data->digest);
    g_free(data->summary);
    g_free(data);
}
