/* kernel_mse, uniform_error and frobenius_error. The estimate Z Z' is never held whole: each tile of its lower triangle
 * grows by a rank update from one width to the next, and is compared with the exact kernel while it is in cache. */
#include "metrics/kernel_error.h"

#include "common/error.h"
#include "common/parallel.h"

#include <math.h>

extern const metric_info kernel_mse_metric, uniform_error_metric, frobenius_error_metric;

/* Past MOST_HELD features, each tile computes its own instead, so that memory does not grow as points x D. */
enum { TILE = 256, MOST_HELD = 1 << 24 };

typedef struct {
    const measurement *given;
    rfb_view exact, held;
    size_t tile;
    rfb_gap *totals;   /* one per width */
    point_pair *worst; /* or NULL */
} comparison;

static bool holds_features(size_t points, size_t width)
{
    return (double)points * (double)width <= MOST_HELD;
}

static size_t tile_size(size_t points, size_t width)
{
    return MIN(points, holds_features(points, width) ? TILE : CLAMP(MOST_HELD / 2 / width, 8, TILE));
}

size_t kernel_error_tile_count(const sweep_pass *pass)
{
    size_t points = pass->stage->split->x_eval.rows, side = piece_count(points, tile_size(points, pass_width(pass)));
    return side * (side + 1) / 2;
}

static void add_gap(rfb_gap *total, rfb_gap part, double copies)
{
    total->sum_squares += copies * part.sum_squares;
    total->largest = MAX(total->largest, part.largest);
}

static rfb_gap diagonal_tile_gap(rfb_view estimate, double factor, rfb_view exact)
{
    enum { STRIP = 16 };
    rfb_gap total = {0, 0};
    for (size_t first = 0; first < exact.rows; first += STRIP) {
        size_t rows = MIN(STRIP, exact.rows - first);
        if (first > 0)
            add_gap(&total,
                    rfb_measure_gap(rfb_view_block(estimate, first, 0, rows, first), factor,
                                    rfb_view_block(exact, first, 0, rows, first)),
                    2);
        for (size_t i = first; i < first + rows; i++)
            for (size_t j = first; j <= i; j++) {
                double gap = factor * rfb_get(estimate, i, j) - rfb_view_row(exact, i)[j];
                add_gap(&total, (rfb_gap){gap * gap, fabs(gap)}, j < i ? 2 : 1);
            }
    }
    return total;
}

/* A tile on the diagonal has only its lower triangle. */
static point_pair worst_pair(rfb_view estimate, double factor, rfb_view exact, point_pair first)
{
    point_pair worst = first;
    double largest = 0;
    for (size_t i = 0; i < exact.rows; i++) {
        for (size_t j = 0; j < (first.x == first.y ? i + 1 : exact.cols); j++) {
            double gap = fabs(factor * rfb_get(estimate, i, j) - rfb_view_row(exact, i)[j]);
            if (gap > largest) {
                largest = gap;
                worst = (point_pair){first.x + i, first.y + j};
            }
        }
    }
    return worst;
}

static rfb_view tile_features(const comparison *state, piece_range rows, void **scratch)
{
    const sweep_pass *pass = state->given->pass;
    if (state->held.data)
        return rfb_view_block(state->held, rows.first, 0, rows.size, state->held.cols);
    rfb_view points = pass->stage->split->x_eval;
    rfb_matrix z = buffer_take(scratch, rows.size, pass_width(pass), pass->precision);
    pass_features(state->given->map, rfb_view_block(points, rows.first, 0, rows.size, points.cols), z);
    return rfb_as_view(z);
}

static void compare_tile(void *context, size_t piece, void *scratch)
{
    const comparison *state = context;
    const sweep_pass *pass = state->given->pass;
    const rfb_map *map = state->given->map;
    size_t row = 0, col = piece;
    while (col > row)
        col -= ++row;
    piece_range rows = piece_of(state->exact.rows, state->tile, row),
                cols = piece_of(state->exact.rows, state->tile, col);
    rfb_gap *gaps = buffer_take(&scratch, 1, 2 * pass->width_count, RFB_FLOAT64).data;
    rfb_matrix estimate = buffer_take(&scratch, rows.size, cols.size, pass->precision);
    rfb_view exact = rfb_view_block(state->exact, rows.first, cols.first, rows.size, cols.size);
    rfb_view left = tile_features(state, rows, &scratch),
             right = row == col ? left : tile_features(state, cols, &scratch);

    for (size_t i = 0, done = 0; i < pass->width_count; done = pass->widths[i++]) {
        size_t added = pass->widths[i] - done;
        double factor = pow(rfb_map_prefix_factor(map, pass->widths[i]), 2), keep = done ? 1 : 0;
        rfb_view a = rfb_view_block(left, 0, done, rows.size, added);
        if (row == col && !rfb_map_signs(map).data)
            rfb_syrk(1, a, RFB_PLAIN, keep, estimate);
        else
            rfb_map_estimate_matrix(map, done, a, rfb_view_block(right, 0, done, cols.size, added), keep, estimate);
        if (row == col) {
            gaps[i] = diagonal_tile_gap(rfb_as_view(estimate), factor, exact);
        } else {
            gaps[i] = rfb_measure_gap(rfb_as_view(estimate), factor, exact);
            gaps[i].sum_squares *= 2;
        }
        if (state->worst)
            state->worst[i * kernel_error_tile_count(pass) + piece] =
                worst_pair(rfb_as_view(estimate), factor, exact, (point_pair){rows.first, cols.first});
    }
}

static void merge_tile(void *context, G_GNUC_UNUSED size_t piece, void *scratch)
{
    const comparison *state = context;
    const rfb_gap *gaps = scratch;
    for (size_t i = 0; i < state->given->pass->width_count; i++)
        add_gap(&state->totals[i], gaps[i], 1);
}

void kernel_error_compare(const measurement *given, rfb_gap *totals, point_pair *worst)
{
    const sweep_pass *pass = given->pass;
    rfb_view points = pass->stage->split->x_eval;
    size_t width = pass_width(pass), tile = tile_size(points.rows, width);
    g_auto(owned_matrix) held = {0};
    if (holds_features(points.rows, width)) {
        held = buffer_matrix(points.rows, width, pass->precision);
        pass_features(given->map, points, held);
    }
    comparison state = {given, stage_exact_kernel(pass->stage), rfb_as_view(held), tile, totals, worst};
    parallel_run((parallel_loop){
        .count = kernel_error_tile_count(pass),
        .context = &state,
        .scratch_bytes = buffer_matrix_bytes(1, 2 * pass->width_count, RFB_FLOAT64) +
                         buffer_matrix_bytes(tile, tile, pass->precision) +
                         buffer_matrix_bytes(held.data ? 0 : 2 * tile, width, pass->precision),
        .compute = compare_tile,
        .merge = merge_tile,
    });
}

/* The exact kernel's squared Frobenius norm. */
static void *prepare(const sweep_stage *stage)
{
    rfb_view exact = stage_exact_kernel(stage);
    double squared_norm = rfb_measure_gap(exact, 0, exact).sum_squares;
    return g_memdup2(&squared_norm, sizeof squared_norm);
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_pass *pass = given->pass;
    double squared_norm = *(const double *)given->shared, points = (double)pass->stage->split->x_eval.rows;
    if (!isfinite(squared_norm))
        return input_error(error, "the exact kernel overflows on these points; raise sigma");

    g_autofree rfb_gap *totals = g_new0(rfb_gap, pass->width_count);
    kernel_error_compare(given, totals, NULL);
    for (size_t i = 0; i < pass->width_count; i++) {
        if (metric_list_has(pass->metrics, &kernel_mse_metric))
            record_set(&records[i], "kernel_mse", totals[i].sum_squares / (points * points));
        if (metric_list_has(pass->metrics, &uniform_error_metric))
            record_set(&records[i], "uniform_error", totals[i].largest);
        if (metric_list_has(pass->metrics, &frobenius_error_metric))
            record_set(&records[i], "frobenius_error", sqrt(totals[i].sum_squares / squared_norm));
        if (!isfinite(totals[i].sum_squares))
            record_fail(&records[i], FEATURES_NOT_FINITE);
    }
    return true;
}

memory_need kernel_error_memory(const sweep_stage *stage, size_t width)
{
    size_t points = stage->split->x_eval.rows;
    double tile = (double)tile_size(points, width), row_bytes = 8.0 * (double)width;
    bool held = holds_features(points, width);
    double per_thread = 8 * tile * tile + (held ? 0 : 2 * tile * row_bytes);
    return memory_need_of(8.0 * (double)points * (double)points, per_thread + (held ? (double)points * row_bytes : 0),
                          per_thread);
}

double kernel_error_prepare_cost(const sweep_stage *stage)
{
    double points = (double)stage->split->x_eval.rows;
    return points * points * stage_kernel_cost(stage);
}

double kernel_error_cost(const sweep_pass *pass)
{
    const double comparison_cost = 20;
    size_t points = pass->stage->split->x_eval.rows, width = pass_width(pass);
    size_t transforms = holds_features(points, width) ? 1 : piece_count(points, tile_size(points, width));
    double per_pair = rfb_cost_in(pass->precision, (double)width + comparison_cost * (double)pass->width_count);
    return pass_features_cost(pass, points * transforms) + (double)points * (double)points * per_pair;
}

static const metric_method kernel_error_method = {
    .memory = kernel_error_memory,
    .prepare_cost = kernel_error_prepare_cost,
    .cost = kernel_error_cost,
    .prepare = prepare,
    .release = g_free,
    .measure = measure,
};

static const column_info mse_columns[] = {
    {"kernel_mse", "Kernel MSE", ROLE_SCORE, COMPARES_KERNELS, .is_squared = true, .grows_with_entries = true,
     .floor = 1, .in_kernel_units = true, .reference = "theory_mse"},
    {NULL},
};

/* The floor is high because this is the largest of many errors. */
static const column_info uniform_columns[] = {
    {"uniform_error", "Uniform error (sampled)", ROLE_SCORE, COMPARES_KERNELS, .grows_with_entries = true, .floor = 20,
     .in_kernel_units = true, .reference = "theory_uniform_bound"},
    {NULL},
};

static const column_info frobenius_columns[] = {
    {"frobenius_error", "Relative Frobenius error", ROLE_SCORE, COMPARES_KERNELS, .grows_with_entries = true,
     .floor = 1},
    {NULL},
};

const metric_info kernel_mse_metric = {
    .name = "kernel_mse",
    .summary = "Mean squared kernel error over all pairs of evaluation points",
    .method = &kernel_error_method,
    .columns = mse_columns,
    .is_standard = true,
};

const metric_info uniform_error_metric = {
    .name = "uniform_error",
    .summary = "Largest absolute kernel error over those pairs",
    .method = &kernel_error_method,
    .columns = uniform_columns,
    .is_standard = true,
};

const metric_info frobenius_error_metric = {
    .name = "frobenius_error",
    .summary = "Relative error of the kernel matrix in the Frobenius norm",
    .method = &kernel_error_method,
    .columns = frobenius_columns,
};
