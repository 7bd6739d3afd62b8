/* The error of a Fourier map, from its frequencies, phases, amplitudes and signs. */
#include "metrics/supremum/surface.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/gradient.h>
#include <rffbench/linalg.h>
#include <rffbench/steps.h>
#include <string.h>

/* Returns whether each sine weighs as much as its cosine, so that the sum depends on x - y alone. */
static bool read_columns(error_surface *surface, const rfb_map *map, size_t width)
{
    rfb_view amplitudes = rfb_map_array(map, "amplitudes"), phases = rfb_map_array(map, "phases");
    rfb_view signs = rfb_map_signs(map);
    size_t count = surface->basis.rows, each = amplitudes.cols == rfb_map_problem(map)->width ? 1 : 2;
    surface->phases = g_new0(double, count);
    surface->cosine_weights = g_new0(double, count);
    surface->sine_weights = g_new0(double, count);
    for (size_t column = 0; column < width; column++) {
        size_t j = column / each;
        double weight = pow(rfb_map_prefix_factor(map, width) * rfb_get(amplitudes, 0, j), 2);
        (column % each ? surface->sine_weights : surface->cosine_weights)[j] =
            signs.data ? rfb_get(signs, 0, column) * weight : weight;
        surface->phases[j] = phases.cols == amplitudes.cols ? rfb_get(phases, 0, j) : 0;
    }
    for (size_t j = 0; j < count; j++)
        if (surface->sine_weights[j] != surface->cosine_weights[j])
            return false;
    return true;
}

static void add_readout(error_surface *surface, rfb_precision precision)
{
    size_t count = surface->basis.rows, dim = surface->dim;
    surface->frequencies[precision] = buffer_matrix(count, dim, precision);
    rfb_copy_scaled(rfb_as_view(surface->basis), 1, surface->frequencies[precision]);
    rfb_matrix readout = surface->readout[precision] = buffer_matrix(2 * count, dim + 1, precision);
    for (size_t j = 0; j < count; j++) {
        double weight = surface->cosine_weights[j];
        for (size_t k = 0; k <= dim; k++) {
            rfb_set(readout, 2 * j, k, k < dim ? 0 : weight);
            rfb_set(readout, 2 * j + 1, k, k < dim ? -weight * rfb_matrix_row(surface->basis, j)[k] : 0);
        }
    }
}

bool fourier_read(error_surface *surface, const rfb_map *map, size_t width)
{
    size_t count = rfb_map_frequency_count(map, width);
    if (!count || !rfb_kernel_has(surface->kernel, RFB_KERNEL_SPECTRAL))
        return false;
    surface->basis = owned_matrix_new(count, surface->dim);
    if (rfb_map_frequencies(map, surface->basis, &(rfb_error){0}) != RFB_OK)
        return false;
    /* The surface's coordinates are in column sigmas already. */
    const double *column_sigmas = rfb_map_problem(map)->train.column_sigmas;
    for (size_t j = 0; column_sigmas && j < count; j++)
        for (size_t k = 0; k < surface->dim; k++)
            rfb_matrix_row(surface->basis, j)[k] *= column_sigmas[k];

    bool is_paired = read_columns(surface, map, width);
    bool has_envelope = !rfb_kernel_has(surface->kernel, RFB_KERNEL_SHIFT_INVARIANT);
    surface->meaning = is_paired && !has_envelope ? POINTS_ARE_DIFFERENCES : POINTS_ARE_PAIRS;
    if (surface->meaning == POINTS_ARE_DIFFERENCES) {
        add_readout(surface, RFB_FLOAT64);
        add_readout(surface, RFB_FLOAT32);
    }
    return true;
}

static void sum_over_differences(const error_surface *surface, rfb_precision precision, rfb_view points, double *sums,
                                 rfb_matrix gradients, void *scratch)
{
    size_t rows = points.rows, dim = surface->dim, count = surface->basis.rows;
    rfb_matrix t = buffer_take(&scratch, rows, dim, precision),
               results = buffer_take(&scratch, rows, dim + 1, precision);
    rfb_matrix angles = buffer_take(&scratch, rows, count, precision);
    rfb_matrix waves = buffer_take(&scratch, rows, 2 * count, precision);
    rfb_copy_scaled(points, 1, t);
    rfb_gemm(1, rfb_as_view(t), RFB_PLAIN, rfb_as_view(surface->frequencies[precision]), RFB_TRANSPOSED, 0, angles);
    rfb_cos_sin(rfb_as_view(angles), NULL, waves);
    rfb_gemm(1, rfb_as_view(waves), RFB_PLAIN, rfb_as_view(surface->readout[precision]), RFB_PLAIN, 0, results);
    rfb_copy_scaled(rfb_view_block(rfb_as_view(results), 0, 0, rows, dim), 1, gradients);
    for (size_t i = 0; i < rows; i++)
        sums[i] = rfb_get(rfb_as_view(results), i, dim);
}

static void sum_over_pairs(const error_surface *surface, rfb_view pairs, double *sums, rfb_matrix gradients,
                           void *scratch)
{
    rfb_view w = rfb_as_view(surface->basis);
    rfb_matrix angles[2], waves[2];
    for (size_t end = 0; end < 2; end++) {
        angles[end] = buffer_take(&scratch, pairs.rows, w.rows, RFB_FLOAT64);
        waves[end] = buffer_take(&scratch, pairs.rows, 2 * w.rows, RFB_FLOAT64);
        for (size_t i = 0; i < pairs.rows; i++)
            memcpy(rfb_matrix_row(angles[end], i), surface->phases, w.rows * sizeof(double));
        rfb_gemm(1, rfb_view_block(pairs, 0, end * w.cols, pairs.rows, w.cols), RFB_PLAIN, w, RFB_TRANSPOSED, 1,
                 angles[end]);
        rfb_cos_sin(rfb_as_view(angles[end]), NULL, waves[end]);
    }
    /* The angles' memory now takes the sum's derivatives in them. */
    for (size_t i = 0; i < pairs.rows; i++) {
        const double *x = rfb_matrix_row(waves[0], i), *y = rfb_matrix_row(waves[1], i);
        double *in_x = rfb_matrix_row(angles[0], i), *in_y = rfb_matrix_row(angles[1], i), sum = 0;
        for (size_t j = 0; j < w.rows; j++) {
            double c = surface->cosine_weights[j], s = surface->sine_weights[j];
            double cos_sin = x[2 * j] * y[2 * j + 1], sin_cos = x[2 * j + 1] * y[2 * j];
            sum += c * x[2 * j] * y[2 * j] + s * x[2 * j + 1] * y[2 * j + 1];
            in_x[j] = s * cos_sin - c * sin_cos;
            in_y[j] = s * sin_cos - c * cos_sin;
        }
        sums[i] = sum;
    }
    for (size_t end = 0; end < 2; end++)
        rfb_gemm(1, rfb_as_view(angles[end]), RFB_PLAIN, w, RFB_PLAIN, 0,
                 rfb_matrix_block(gradients, 0, end * w.cols, pairs.rows, w.cols));
}

void fourier_sums(const error_surface *surface, rfb_precision least, rfb_view points, double *sums,
                  rfb_matrix gradients, void *scratch)
{
    if (surface->meaning == POINTS_ARE_PAIRS)
        sum_over_pairs(surface, points, sums, gradients, scratch);
    else
        sum_over_differences(surface, least, points, sums, gradients, scratch);
}

double fourier_log_envelope(const error_surface *surface, const double *point)
{
    return rfb_kernel_log_envelope(surface->kernel, cblas_ddot((int)surface->variables, point, 1, point, 1));
}

/* log e(x) is a multiple of |x|^2, so its gradient is this times x. */
static double envelope_slope(const rfb_kernel *kernel)
{
    return 2 * rfb_kernel_log_envelope(kernel, 1);
}

double fourier_kernel(const error_surface *surface, const double *t, const double *origin, double *gradient)
{
    const rfb_kernel *kernel = surface->kernel;
    size_t dim = surface->dim;
    double factor = exp(-rfb_kernel_log_envelope(kernel, cblas_ddot((int)dim, t, 1, t, 1)));
    double value = factor * rfb_kernel_value(kernel, t, origin, dim), slope = -value * envelope_slope(kernel);
    if (!gradient)
        return value;
    for (size_t k = 0; k < dim; k++)
        gradient[k] = slope * t[k];
    rfb_kernel_add_gradient(kernel, t, origin, dim, factor, gradient);
    return value;
}

void fourier_difference(const error_surface *surface, const double *point, double *t)
{
    for (size_t k = 0; k < surface->dim; k++)
        t[k] = point[k] - (surface->meaning == POINTS_ARE_PAIRS ? point[surface->dim + k] : 0);
}

void fourier_subtract_gradient(const error_surface *surface, const double *kernel_gradient, double *gradient)
{
    for (size_t k = 0; k < surface->dim; k++) {
        gradient[k] -= kernel_gradient[k];
        if (surface->meaning == POINTS_ARE_PAIRS)
            gradient[surface->dim + k] += kernel_gradient[k];
    }
}

void fourier_evaluate(const error_surface *surface, rfb_precision least, rfb_view points, double *errors,
                      rfb_matrix gradients, void *scratch)
{
    rfb_matrix room = buffer_take(&scratch, 3, surface->dim, RFB_FLOAT64);
    double *t = rfb_matrix_row(room, 0), *kernel_gradient = rfb_matrix_row(room, 1);
    const double *origin = memset(rfb_matrix_row(room, 2), 0, surface->dim * sizeof *origin);
    double slope = envelope_slope(surface->kernel);
    fourier_sums(surface, least, points, errors, gradients, scratch);
    for (size_t i = 0; i < points.rows; i++) {
        const double *point = rfb_view_row(points, i);
        double *gradient = rfb_matrix_row(gradients, i);
        fourier_difference(surface, point, t);
        errors[i] -= fourier_kernel(surface, t, origin, kernel_gradient);
        fourier_subtract_gradient(surface, kernel_gradient, gradient);
        if (slope == 0)
            continue;
        double envelope = exp(fourier_log_envelope(surface, point));
        errors[i] *= envelope;
        for (size_t k = 0; k < surface->variables; k++)
            gradient[k] = envelope * gradient[k] + errors[i] * slope * point[k];
    }
}
