/* Draws a split's training, test and evaluation rows, and scales them. */
#include "common/error.h"
#include "datasets/prepare/prepare.h"

#include <rffbench/linalg.h>
#include <rffbench/random.h>
#include <stdlib.h>

/* Gives an array, which may be NULL, to the split to free. */
static double *owned(data_split *split, double *array)
{
    g_ptr_array_add(split->storage, array);
    return array;
}

/* 0 to count - 1, with a uniform sample of `take` of them at the front. */
static size_t *sample_rows(size_t count, size_t take, uint64_t id, const char *purpose)
{
    size_t *rows = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    rfb_rng rng = rfb_rng_stream(0, id, "dataset", purpose);
    rfb_rng_shuffle(&rng, rows, count, take);
    return rows;
}

/* Sorts distinct rows below `bound` in linear time. */
static void sort_rows(size_t *rows, size_t count, size_t bound)
{
    g_autofree bool *chosen = g_new0(bool, bound);
    for (size_t i = 0; i < count; i++)
        chosen[rows[i]] = true;
    for (size_t row = 0, at = 0; at < count; row++) {
        rows[at] = row;
        at += chosen[row];
    }
}

/* NULL `rows` means the first `count`. */
static double *gather_values(const double *values, const size_t *rows, size_t count)
{
    double *gathered = values ? g_new(double, count) : NULL;
    for (size_t i = 0; values && i < count; i++)
        gathered[i] = values[rows ? rows[i] : i];
    return gathered;
}

static const double *targets_of(const source_part *part)
{
    return part->targets ? &g_array_index(part->targets, double, 0) : NULL;
}

static size_t rows_cut_for_testing(const dataset *data)
{
    return data->source->parts[PART_TEST].table.rows || data->source->in_sample ? 0 : data->test_rows;
}

/* The test rows are drawn first, so that max_train leaves them alone and a smaller one gives a prefix. */
static size_t *draw_order(const dataset *data, uint64_t id)
{
    size_t rows = data->source->parts[PART_MAIN].table.rows;
    return sample_rows(rows, rows_cut_for_testing(data) + data->train_rows, id, "split");
}

static bool check_classes(const dataset *data, uint64_t id, const double *classes, const size_t *rows, GError **error)
{
    double first = classes[rows ? rows[0] : 0];
    for (size_t i = 1; i < data->train_rows; i++)
        if (classes[rows ? rows[i] : i] != first)
            return true;
    return input_error(error,
                       "%s: all %zu training rows of split %" G_GUINT64_FORMAT " have one class, \"%s\", so there is "
                       "nothing to learn; raise `max_train`, lower `test_fraction`, or add rows of the other classes",
                       data->source->name, data->train_rows, id, text_shown(data->class_names[(size_t)first]).text);
}

/* Whether some class has enough rows to fill the training part. */
static bool may_have_one_class(const dataset *data)
{
    const GArray *classes = data->source->parts[PART_MAIN].targets;
    g_autofree size_t *counts = g_new0(size_t, data->class_count);
    for (size_t i = 0; i < classes->len; i++)
        if (++counts[(size_t)g_array_index(classes, double, i)] == data->train_rows)
            return true;
    return false;
}

bool data_split_check(const dataset *data, uint64_t id, GError **error)
{
    if (data->task != TASK_CLASSIFICATION || !may_have_one_class(data))
        return true;
    g_autofree size_t *order = draw_order(data, id);
    return check_classes(data, id, targets_of(&data->source->parts[PART_MAIN]), order + rows_cut_for_testing(data),
                         error);
}

enum { TRAIN, TEST, EVAL, ARRAY_COUNT };

/* In sample, `x[TEST]` stays NULL. */
static bool gather(data_split *split, double *x[ARRAY_COUNT], size_t eval_rows, bool is_last)
{
    const dataset *data = split->data;
    source_part *whole = &data->source->parts[PART_MAIN], *given = &data->source->parts[PART_TEST];
    g_autofree size_t *order = draw_order(data, split->id);
    /* In sample the test rows are the training rows, whose order must stay. */
    g_autofree size_t *test_order = given->table.rows ? NULL : g_memdup2(order, data->test_rows * sizeof *order);
    if (test_order)
        sort_rows(test_order, data->test_rows, whole->table.rows);

    const source_part *test = given->table.rows ? given : whole;
    const row_plan *plan = data->source->plans[PART_MAIN], *test_plan = data->source->plans[test - whole];
    g_autofree size_t *eval = sample_rows(data->test_rows, eval_rows, split->id, "evaluation");
    sort_rows(eval, eval_rows, data->test_rows);
    for (size_t i = 0; test_order && i < eval_rows; i++)
        eval[i] = test_order[eval[i]];
    x[EVAL] = owned(split, gather_rows(&test->table, test_plan, eval, eval_rows, data->dim));
    if (!split->eval_in_sample) {
        x[TEST] = owned(split, gather_rows(&test->table, test_plan, test_order, data->test_rows, data->dim));
        split->y_test = owned(split, gather_values(targets_of(test), test_order, data->test_rows));
    }
    if (is_last)
        row_table_release(&given->table, given->table.rows);

    const size_t *train = order + rows_cut_for_testing(data);
    split->y_train = owned(split, gather_values(targets_of(whole), train, data->train_rows));
    split->truth_train = owned(split, gather_values(whole->truth, train, data->train_rows));
    x[TRAIN] = owned(split, is_last ? gather_last_rows(&whole->table, plan, train, data->train_rows, data->dim)
                                    : gather_rows(&whole->table, plan, train, data->train_rows, data->dim));
    if (is_last)
        row_table_release(&whole->table, whole->table.rows);
    return x[TRAIN] && x[EVAL] && (x[TEST] || split->eval_in_sample);
}

static bool scale(data_split *split, double *x[ARRAY_COUNT], size_t eval_rows)
{
    const dataset *data = split->data;
    const size_t rows[ARRAY_COUNT] = {data->train_rows, x[TEST] ? data->test_rows : 0, eval_rows};
    if (data->source->fills_missing) {
        double *fills = owned(split, g_new0(double, data->dim));
        scaling_find_fills(split->x_train, fills);
        if (!rfb_all_finite(rfb_view_of(fills, 1, data->dim, RFB_FLOAT64)))
            return false;
        for (size_t i = 0; i < ARRAY_COUNT; i++)
            scaling_fill(rfb_matrix_of(x[i], rows[i], data->dim, RFB_FLOAT64), fills);
        split->fills = fills;
    }
    double *offset = owned(split, g_new(double, data->dim)), *divisor = owned(split, g_new(double, data->dim));
    split->offset = offset;
    split->divisor = divisor;
    if (!scaling_fit(data->source->scaling, split->x_train, offset, divisor))
        return false;
    if (data->source->scaling == SCALING_NONE)
        return true;
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        scaling_apply(rfb_matrix_of(x[i], rows[i], data->dim, RFB_FLOAT64), offset, divisor);
    return !x[TEST] || rfb_all_finite(split->x_test);
}

static data_split *make_split(const dataset *data, uint64_t id, size_t eval_points, bool is_last, GError **error)
{
    const dataset_source *source = data->source;
    g_assert(!source->parts[PART_MAIN].table.released_blocks);
    g_autoptr(data_split) split = g_new(data_split, 1);
    *split = (data_split){.data = data,
                          .id = id,
                          .eval_in_sample = source->in_sample,
                          .noise_deviation = source->noise_deviation,
                          .storage = g_ptr_array_new_with_free_func(free)};
    size_t eval_rows = MIN(eval_points, data->test_rows);
    double *x[ARRAY_COUNT] = {NULL};
    if (!gather(split, x, eval_rows, is_last)) {
        input_error(error, "%s: there is no memory for a split; lower `max_train`", source->name);
        return NULL;
    }
    split->x_train = rfb_view_of(x[TRAIN], data->train_rows, data->dim, RFB_FLOAT64);
    split->x_test = rfb_view_of(x[source->in_sample ? TRAIN : TEST], data->test_rows, data->dim, RFB_FLOAT64);
    split->x_eval = rfb_view_of(x[EVAL], eval_rows, data->dim, RFB_FLOAT64);
    split->y_test = source->in_sample ? split->y_train : split->y_test;
    if (data->task == TASK_CLASSIFICATION && !check_classes(data, id, split->y_train, NULL, error))
        return NULL;
    if (!scale(split, x, eval_rows)) {
        input_error(error, "%s: scaling overflows on values near 1e308; look for a placeholder in the data",
                    source->name);
        return NULL;
    }
    return g_steal_pointer(&split);
}

data_split *data_split_new(const dataset *data, uint64_t id, size_t eval_points, GError **error)
{
    return make_split(data, id, eval_points, false, error);
}

data_split *data_split_last(dataset *data, uint64_t id, size_t eval_points, GError **error)
{
    return make_split(data, id, eval_points, true, error);
}

void data_split_free(data_split *split)
{
    if (split)
        g_ptr_array_unref(split->storage);
    g_free(split);
}
