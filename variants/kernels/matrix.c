/* Kernel and distance matrices. */
#include "kernels/hooks.h"
#include "numerics/sizes.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    LARGEST_DIRECT_DIM = 40, /* up to which direct differences are as fast as a BLAS product */
    PANEL_COLS = 256,        /* points of y transposed at a time, at most */
    PANEL_BYTES = 256 << 10,
    BAND_ROWS = 32, /* rows that are finished while they are in cache */
    CENTRE_SAMPLES = 32,
};

typedef struct {
    pair_rule rule;
    const rfb_kernel *kernel; /* whose profile follows the rule, or NULL */
    rfb_view x, y;
    rfb_matrix out;
} pairing;

double combine_points(pair_rule rule, double scale, const double *x, const double *y, size_t dim)
{
    double result = rule == PAIR_CAUCHY ? 1 : 0;
    for (size_t k = 0; k < dim; k++) {
        double difference = scale * (x[k] - y[k]);
        if (rule == PAIR_DOT)
            result += (scale * x[k]) * (scale * y[k]);
        else if (rule == PAIR_SQUARED_DISTANCE)
            result += difference * difference;
        else if (rule == PAIR_L1_DISTANCE)
            result += fabs(difference);
        else
            result /= 1 + difference * difference;
    }
    return result;
}

static rfb_view some_rows(rfb_view points, size_t first, size_t most)
{
    return rfb_view_block(points, first, 0, min_size(most, points.rows - first), points.cols);
}

static void apply_profile(const pairing *job, rfb_matrix values)
{
    if (!job->kernel)
        return;
    const struct rfb_kernel_hooks *hooks = job->kernel->type->hooks;
    double sigma = job->kernel->sigma, unit = job->rule == PAIR_L1_DISTANCE ? sigma : sigma * sigma;
    if (hooks->exponent_rate != 0)
        loops_for(values.precision)->exp(values, hooks->exponent_rate / unit, 0);
    else if (hooks->profile)
        hooks->profile(job->kernel, values);
}

/* An odd number of cache lines, so that a column does not fall into one set of the cache. */
static size_t panel_stride_bytes(size_t cols, size_t size)
{
    return aligned_bytes(cols * size) | CACHE_LINE;
}

static void pair_directly(const pairing *job, void *scratch)
{
    const vector_loops *loops = loops_for(job->out.precision);
    size_t dim = job->x.cols, size = rfb_element_size(job->out.precision);
    size_t panel_cols = min_size(PANEL_COLS, round_up(PANEL_BYTES / (dim * size + 1) + 1, 64));
    for (size_t col = 0; col < job->y.rows; col += panel_cols) {
        rfb_view y = some_rows(job->y, col, panel_cols);
        rfb_matrix panel = {scratch, dim, y.rows, panel_stride_bytes(y.rows, size) / size, y.precision};
        /* The loop reads whole vectors, and stray subnormal numbers there would slow it. */
        if (y.rows * size % CACHE_LINE)
            memset(scratch, 0, dim * panel.stride * size);
        loops->transpose(y, panel);
        for (size_t row = 0; row < job->x.rows; row += BAND_ROWS) {
            rfb_view x = some_rows(job->x, row, BAND_ROWS);
            rfb_matrix band = rfb_matrix_block(job->out, row, col, x.rows, y.rows);
            loops->pairwise(job->rule, job->kernel ? 1 / job->kernel->sigma : 1, x, rfb_as_view(panel), band);
            apply_profile(job, band);
        }
    }
}

/* Fills `centre` with the mean of a few points, and says whether it is further from the origin than from them. */
static bool is_off_centre(rfb_view points, double *centre)
{
    size_t samples = min_size(points.rows, CENTRE_SAMPLES);
    double mean_square = 0;
    memset(centre, 0, points.cols * sizeof *centre);
    for (size_t i = 0; i < samples; i++) {
        rfb_view point = some_rows(points, i * points.rows / samples, 1);
        union {
            double wide;
            float narrow;
        } square;
        loops_for(point.precision)->squared_norms(point, &square);
        mean_square += (point.precision == RFB_FLOAT64 ? square.wide : square.narrow) / (double)samples;
        rfb_add_scaled(point, 1 / (double)samples, rfb_matrix_of(centre, 1, points.cols, RFB_FLOAT64));
    }
    return 2 * combine_points(PAIR_DOT, 1, centre, centre, points.cols) > mean_square;
}

/* The points less `centre`, which may be NULL, and their squared norms. */
static rfb_view centred(rfb_view points, const double *centre, void *room, void *norms)
{
    const vector_loops *loops = loops_for(points.precision);
    if (centre) {
        rfb_matrix moved = rfb_matrix_of(room, points.rows, points.cols, points.precision);
        loops->standardise(points, centre, NULL, moved);
        points = rfb_as_view(moved);
    }
    loops->squared_norms(points, norms);
    return points;
}

/* |x - y|^2 = |x|^2 + |y|^2 - 2 x.y, about an origin within y, so that few pairs cancel and need their differences. */
static void pair_by_expansion(const pairing *job, void *scratch)
{
    const vector_loops *loops = loops_for(job->out.precision);
    size_t dim = job->x.cols, size = rfb_element_size(job->out.precision),
           most_rows = min_size(job->x.rows, PRODUCT_ROWS);
    double *mean = scratch_take(&scratch, dim * sizeof *mean);
    void *x_norms = scratch_take(&scratch, most_rows * size), *y_norms = scratch_take(&scratch, job->y.rows * size);
    void *x_room = scratch_take(&scratch, most_rows * dim * size);
    const double *centre = is_off_centre(job->y, mean) ? mean : NULL;
    rfb_view y = centred(job->y, centre, scratch, y_norms);

    for (size_t first = 0; first < job->x.rows; first += most_rows) {
        rfb_view raw = some_rows(job->x, first, most_rows), x = centred(raw, centre, x_room, x_norms);
        rfb_gemm(-2, x, RFB_PLAIN, y, RFB_TRANSPOSED, 0, rfb_matrix_block(job->out, first, 0, x.rows, y.rows));
        for (size_t i = 0; i < x.rows; i++) {
            rfb_matrix row = rfb_matrix_block(job->out, first + i, 0, 1, y.rows);
            loops->finish_distances(some_rows(raw, i, 1), job->y, (char *)x_norms + i * size, y_norms, row);
            apply_profile(job, row);
        }
    }
}

static void pair_up(const pairing *job, void *scratch)
{
    if (!job->x.rows || !job->y.rows)
        return;
    scratch = (char *)scratch + -(uintptr_t)scratch % CACHE_LINE;
    bool uses_blas = job->x.cols > LARGEST_DIRECT_DIM;
    if (job->kernel && job->kernel->type->hooks->matrix) {
        job->kernel->type->hooks->matrix(job->kernel, job->x, job->y, job->out, scratch);
    } else if (job->rule == PAIR_DOT && uses_blas) {
        rfb_gemm(1, job->x, RFB_PLAIN, job->y, RFB_TRANSPOSED, 0, job->out);
        apply_profile(job, job->out);
    } else if (job->rule == PAIR_SQUARED_DISTANCE && uses_blas) {
        pair_by_expansion(job, scratch);
    } else {
        pair_directly(job, scratch);
    }
}

size_t rfb_kernel_scratch_bytes(size_t x_rows, size_t y_rows, size_t dim)
{
    size_t direct = dim * panel_stride_bytes(min_size(y_rows, PANEL_COLS), sizeof(double));
    size_t expansion = (min_size(x_rows, PRODUCT_ROWS) + y_rows + 1) * (dim + 1) * sizeof(double);
    return aligned_bytes(max_size(direct, expansion)) + 6 * CACHE_LINE;
}

void rfb_kernel_matrix(const rfb_kernel *kernel, rfb_view x, rfb_view y, rfb_matrix out, void *scratch)
{
    pair_up(&(pairing){kernel->type->hooks->rule, kernel, x, y, out}, scratch);
}

void rfb_squared_distances(rfb_view x, rfb_view y, rfb_matrix out, void *scratch)
{
    pair_up(&(pairing){PAIR_SQUARED_DISTANCE, NULL, x, y, out}, scratch);
}

void rfb_kernel_distances(const rfb_kernel_type *type, rfb_view x, rfb_view y, rfb_matrix out, void *scratch)
{
    bool l1 = type->traits & RFB_KERNEL_L1_NORM;
    pair_up(&(pairing){l1 ? PAIR_L1_DISTANCE : PAIR_SQUARED_DISTANCE, NULL, x, y, out}, scratch);
    if (!l1)
        loops_for(out.precision)->sqrt(out);
}

double rfb_kernel_cost(const rfb_kernel *kernel, size_t dim)
{
    static const double per_coordinate[] = {
        [PAIR_DOT] = 2, [PAIR_SQUARED_DISTANCE] = 2.5, [PAIR_L1_DISTANCE] = 6, [PAIR_CAUCHY] = 8};
    const double profile = kernel->tables ? 300 : 100;
    return profile + per_coordinate[kernel->type->hooks->rule] * (double)dim;
}
