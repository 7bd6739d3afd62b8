/* The arc-cosine kernels (Cho and Saul, 2009): |x|^p |y|^p J_p(t) / pi, for rows in units of sigma at an angle t.
 * J_0 = pi - t, J_1 = sin t + J_0 cos t, and J_(n+1) = (2n + 1) J_n cos t + n^2 J_(n-1) sin^2 t. */
#include "kernels/hooks.h"
#include "numerics/sizes.h"

#include <cblas.h>
#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

static const rfb_param params[] = {
    [KERNEL_DEGREE] = {"order", RFB_PARAM_INTEGER, "1", .low = 0, .high = 2,
                       .summary = "the units are steps (0), ramps (1) or squared ramps (2)"},
    {0},
};

/* BLAS finds it where the squares would overflow or underflow. A row too short to divide by counts as zero. */
static double length_of(rfb_view row)
{
    int dim = (int)row.cols;
    double length = row.precision == RFB_FLOAT64 ? cblas_dnrm2(dim, row.data, 1) : cblas_snrm2(dim, row.data, 1);
    return length < DBL_MIN ? 0 : length;
}

/* (length / sigma)^p, which at every order is 0 for a zero row. */
static double row_factor(const rfb_kernel *kernel, double length)
{
    double factor = length != 0;
    for (unsigned n = rfb_kernel_degree(kernel); n > 0; n--)
        factor *= length / kernel->sigma;
    return factor;
}

typedef struct {
    double x_length, y_length, sine, cosine;
    double angular[3]; /* J_p for each order */
} pair_geometry;

/* Returns false if either row is zero. */
static bool measure_pair(const double *x, const double *y, size_t dim, pair_geometry *geometry)
{
    double x_length = length_of(rfb_view_of(x, 1, dim, RFB_FLOAT64));
    double y_length = length_of(rfb_view_of(y, 1, dim, RFB_FLOAT64));
    if (x_length == 0 || y_length == 0)
        return false;
    /* The arc cosine of the product would lose half its digits near 0 and pi. These two chords lose none. */
    double apart = 0, together = 0;
    for (size_t k = 0; k < dim; k++) {
        double u = x[k] / x_length, v = y[k] / y_length;
        apart += (u - v) * (u - v);
        together += (u + v) * (u + v);
    }
    double rest = 2 * atan2(sqrt(together), sqrt(apart)), sine = sqrt(apart * together) / 2;
    double cosine = (together - apart) / 4;
    *geometry = (pair_geometry){x_length,
                                y_length,
                                sine,
                                cosine,
                                {rest, sine + rest * cosine, 3 * sine * cosine + rest * (1 + 2 * cosine * cosine)}};
    return true;
}

static double pair(const rfb_kernel *kernel, const double *x, const double *y, size_t dim)
{
    pair_geometry at;
    if (!measure_pair(x, y, dim, &at))
        return 0;
    return row_factor(kernel, at.x_length) * row_factor(kernel, at.y_length) *
           (at.angular[rfb_kernel_degree(kernel)] / M_PI);
}

/* The derivative of J_p in cos t is p^2 J_(p-1), and that of J_0 is 1 / sin t. */
static void add_gradient(const rfb_kernel *kernel, const double *x, const double *y, size_t dim, double weight,
                         double *gradient)
{
    pair_geometry at;
    unsigned p = rfb_kernel_degree(kernel);
    if (!measure_pair(x, y, dim, &at) || (p == 0 && at.sine == 0))
        return;
    double slope = p == 0 ? 1 / at.sine : p * p * at.angular[p - 1];
    weight *= row_factor(kernel, at.x_length) * row_factor(kernel, at.y_length) / (M_PI * at.x_length);
    cblas_daxpy((int)dim, weight * (p * at.angular[p] - slope * at.cosine) / at.x_length, x, 1, gradient, 1);
    cblas_daxpy((int)dim, weight * slope / at.y_length, y, 1, gradient, 1);
}

/* The rows at unit length, and their factors. Both are cut from `scratch`. */
static rfb_view unit_rows(const rfb_kernel *kernel, rfb_view rows, rfb_matrix *factors, void **scratch)
{
    size_t size = rfb_element_size(rows.precision);
    *factors = rfb_matrix_of(scratch_take(scratch, rows.rows * size), 1, rows.rows, rows.precision);
    void *room = scratch_take(scratch, rows.rows * rows.cols * size);
    rfb_matrix units = rfb_matrix_of(room, rows.rows, rows.cols, rows.precision);
    for (size_t i = 0; i < rows.rows; i++) {
        rfb_view row = rfb_view_block(rows, i, 0, 1, rows.cols);
        double length = length_of(row);
        rfb_set(*factors, 0, i, row_factor(kernel, length));
        rfb_copy_scaled(row, length == 0 ? 0 : 1 / length, rfb_matrix_block(units, i, 0, 1, rows.cols));
    }
    return rfb_as_view(units);
}

static void matrix(const rfb_kernel *kernel, rfb_view x, rfb_view y, rfb_matrix out, void *scratch)
{
    const vector_loops *loops = loops_for(out.precision);
    rfb_matrix x_factors, y_factors;
    rfb_view v = unit_rows(kernel, y, &y_factors, &scratch);
    for (size_t first = 0; first < x.rows; first += PRODUCT_ROWS) {
        void *room = scratch;
        rfb_view band = rfb_view_block(x, first, 0, min_size(PRODUCT_ROWS, x.rows - first), x.cols);
        rfb_view u = unit_rows(kernel, band, &x_factors, &room);
        rfb_gemm(1, u, RFB_PLAIN, v, RFB_TRANSPOSED, 0, rfb_matrix_block(out, first, 0, u.rows, v.rows));
        for (size_t i = 0; i < u.rows; i++)
            loops->finish_arc_cosines(rfb_kernel_degree(kernel), rfb_view_block(u, i, 0, 1, u.cols), v,
                                      rfb_get(rfb_as_view(x_factors), 0, i), y_factors.data,
                                      rfb_matrix_block(out, first + i, 0, 1, v.rows));
    }
}

static const struct rfb_kernel_hooks hooks = {
    .rule = PAIR_DOT,
    .pair = pair,
    .matrix = matrix,
    .add_gradient = add_gradient,
    .draw_coordinate = rfb_rng_normal,
    .coordinate_quantile = gsl_cdf_ugaussian_Pinv,
    .coordinate_variance = 1,
    .log_density = normal_log_density,
};

const rfb_kernel_type arccos_kernel = {
    .name = "arccos",
    .summary = "the arc-cosine kernel, of an infinite layer of units [w.x > 0] (w.x / sigma)^order",
    .params = params,
    .traits = RFB_KERNEL_RECTIFIED,
    .hooks = &hooks,
};
