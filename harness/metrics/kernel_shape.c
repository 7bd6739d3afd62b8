/* How large the exact kernel matrix is, and how far from diagonal and from constant. Kernel errors mean little without
 * these, so they accompany every one. A sample of the evaluation points gives them at a cost that does not grow. */
#include "metrics/workspace.h"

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

static bool measure(const measurement *job, cell_record *records, G_GNUC_UNUSED GError **error)
{
    const kernel_shape *shape = job->shared;
    for (size_t i = 0; isfinite(shape->rms) && i < job->pass->width_count; i++) {
        records[i].values[COLUMN_KERNEL_RMS] = shape->rms;
        records[i].values[COLUMN_KERNEL_OFF_DIAGONAL] = shape->off_diagonal;
        records[i].values[COLUMN_KERNEL_VARIATION] = shape->variation;
    }
    return true;
}

static memory_need memory(const sweep_stage *stage, G_GNUC_UNUSED size_t largest_width)
{
    rfb_view points = stage->split->x_eval;
    double count = (double)MIN(points.rows, MOST_POINTS);
    return memory_need_of(8 * count * (count + (double)points.cols), 0, 0);
}

const metric_method kernel_shape_method = {
    .serves = KERNEL_ERROR_METRICS,
    .memory = memory,
    .prepare = prepare,
    .release = g_free,
    .measure = measure,
};
