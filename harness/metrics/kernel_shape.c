/* How large the exact kernel matrix is, and how far from diagonal and from constant. Kernel errors mean little without
 * these, so they accompany every one. A sample of the evaluation points gives them at a cost that does not grow. */
#include "measure/metric.h"

#include <math.h>
#include <rffbench/random.h>

enum { MOST_POINTS = 256 };

typedef struct {
    double rms, off_diagonal, variation;
} kernel_shape;

static owned_matrix sample_points(rfb_view points)
{
    size_t count = MIN(points.rows, MOST_POINTS);
    g_autofree size_t *indices = g_new(size_t, points.rows);
    for (size_t i = 0; i < points.rows; i++)
        indices[i] = i;
    rfb_rng rng = rfb_rng_stream(0, 0, "kernel shape", "points");
    rfb_rng_shuffle(&rng, indices, points.rows, count);
    return rows_pick(points, indices, count);
}

static kernel_shape shape_of(rfb_view kernel)
{
    double count = (double)kernel.rows, diagonal = 0, squares = 0, cosines = 0, deviations = 0;
    for (size_t i = 0; i < kernel.rows; i++)
        diagonal += rfb_view_row(kernel, i)[i] / count;
    for (size_t i = 0; i < kernel.rows; i++) {
        const double *row = rfb_view_row(kernel, i);
        squares += row[i] * row[i];
        for (size_t j = 0; j < i; j++) {
            double deviation = row[j] / diagonal - 1;
            squares += 2 * row[j] * row[j];
            deviations += deviation * deviation;
            if (row[j] != 0)
                cosines += (row[j] / row[i]) * (row[j] / rfb_view_row(kernel, j)[j]);
        }
    }
    double pairs = count * (count - 1) / 2;
    return (kernel_shape){sqrt(squares) / count, sqrt(cosines / pairs), sqrt(deviations / pairs)};
}

static void *prepare(const sweep_stage *stage)
{
    g_auto(owned_matrix) points = sample_points(stage->split->x_eval);
    g_auto(owned_matrix) kernel = owned_matrix_new(points.rows, points.rows);
    stage_kernel_matrix(stage, rfb_as_view(points), rfb_as_view(points), kernel);
    kernel_shape shape = shape_of(rfb_as_view(kernel));
    return g_memdup2(&shape, sizeof shape);
}

static bool measure(const measurement *given, row_record *records, G_GNUC_UNUSED GError **error)
{
    const kernel_shape *shape = given->shared;
    for (size_t i = 0; isfinite(shape->rms) && i < given->pass->width_count; i++) {
        record_set(&records[i], "kernel_rms", shape->rms);
        record_set(&records[i], "kernel_off_diagonal", shape->off_diagonal);
        record_set(&records[i], "kernel_variation", shape->variation);
    }
    return true;
}

static memory_need memory(const sweep_stage *stage, G_GNUC_UNUSED size_t largest_width)
{
    rfb_view points = stage->split->x_eval;
    double count = (double)MIN(points.rows, MOST_POINTS);
    return memory_need_of(8 * count * (count + (double)points.cols), 0, 0);
}

static double prepare_cost(const sweep_stage *stage)
{
    double count = (double)MIN(stage->split->x_eval.rows, MOST_POINTS);
    return count * count * stage_kernel_cost(stage);
}

static bool has_kernel_error(const metric_info *asked)
{
    for (const column_info *column = metric_columns(asked); column->name; column++)
        if (column->compares == COMPARES_KERNELS)
            return true;
    return false;
}

static const metric_method kernel_shape_method = {
    .memory = memory,
    .prepare_cost = prepare_cost,
    .prepare = prepare,
    .release = g_free,
    .measure = measure,
};

static const column_info columns[] = {
    {"kernel_rms", "Size of K's entries", ROLE_PROBLEM, .comes_last = true},
    {"kernel_off_diagonal", "K's gap to diagonal", ROLE_PROBLEM, .comes_last = true},
    {"kernel_variation", "K's gap to constant", ROLE_PROBLEM, .comes_last = true},
    {NULL},
};

const metric_info kernel_shape_metric = {
    .name = "kernel_shape",
    .summary = "Size of the exact kernel matrix, and how far it is from trivial",
    .method = &kernel_shape_method,
    .columns = columns,
    .is_standard = true,
    .accompanies = has_kernel_error,
};
