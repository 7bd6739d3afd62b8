#include "metrics/supremum/surface.h"

#include <math.h>

error_surface *surface_new(const rfb_map *map, size_t width, rfb_view box)
{
    g_autoptr(error_surface) surface = g_new0(error_surface, 1);
    size_t dim = surface->dim = box.cols;
    surface->kernel = rfb_map_problem(map)->kernel;
    surface->width = width;
    surface->block_rows = surface_block_rows(width);
    if (!nystrom_read(surface, map, width) && !fourier_read(surface, map, width))
        return NULL;

    surface->variables = surface->meaning == POINTS_ARE_PAIRS ? 2 * dim : dim;
    surface->low = g_new(double, surface->variables);
    surface->high = g_new(double, surface->variables);
    const double *low = rfb_view_row(box, 0), *high = rfb_view_row(box, 1);
    surface->farthest = g_new(double, dim);
    for (size_t k = 0; k < dim; k++)
        surface->farthest[k] = fmax(fabs(low[k]), fabs(high[k]));
    bool differences = surface->meaning == POINTS_ARE_DIFFERENCES;
    surface_point_of_pair(surface, low, differences ? high : low, surface->low);
    surface_point_of_pair(surface, high, differences ? low : high, surface->high);
    return g_steal_pointer(&surface);
}

void surface_free(error_surface *surface)
{
    owned_matrix_clear(&surface->basis);
    for (size_t i = 0; i < G_N_ELEMENTS(surface->readout); i++) {
        owned_matrix_clear(&surface->frequencies[i]);
        owned_matrix_clear(&surface->readout[i]);
    }
    owned_matrix_clear(&surface->mixing);
    g_free(surface->low);
    g_free(surface->high);
    g_free(surface->farthest);
    g_free(surface->phases);
    g_free(surface->cosine_weights);
    g_free(surface->sine_weights);
    g_free(surface);
}

void surface_point_of_pair(const error_surface *surface, const double *x, const double *y, double *point)
{
    for (size_t k = 0; k < surface->dim; k++) {
        point[k] = surface->meaning == POINTS_ARE_DIFFERENCES ? x[k] - y[k] : x[k];
        if (surface->meaning == POINTS_ARE_PAIRS)
            point[surface->dim + k] = y[k];
    }
}

void surface_pair_of_point(const error_surface *surface, const double *point, rfb_view box, rfb_matrix pair)
{
    double *x = rfb_matrix_row(pair, 0), *y = rfb_matrix_row(pair, 1);
    for (size_t k = 0; k < surface->dim; k++) {
        if (surface->meaning == POINTS_ARE_DIFFERENCES) {
            double middle = (rfb_get(box, 0, k) + rfb_get(box, 1, k)) / 2;
            x[k] = middle + point[k] / 2;
            y[k] = middle - point[k] / 2;
        } else {
            x[k] = point[k];
            y[k] = point[surface->meaning == POINTS_ARE_PAIRS ? surface->dim + k : k];
        }
    }
}

size_t surface_block_rows(size_t width)
{
    return CLAMP((1U << 18) / width, 1, 32);
}

size_t surface_scratch_bytes(size_t width, size_t dim)
{
    size_t rows = surface_block_rows(width);
    return 2 * (buffer_matrix_bytes(rows, width, RFB_FLOAT64) + buffer_matrix_bytes(rows, 2 * width, RFB_FLOAT64)) +
           2 * buffer_matrix_bytes(rows, dim + 1, RFB_FLOAT64) + buffer_matrix_bytes(3, dim, RFB_FLOAT64) +
           rfb_kernel_scratch_bytes(rows, width, dim);
}

double surface_cost(const error_surface *surface, rfb_precision least)
{
    double count = (double)surface->basis.rows, dim = (double)surface->dim;
    if (surface->meaning == POINTS_ARE_DIAGONAL)
        return count * (2 * count + 60 * dim + 20 * RFB_COST_FEATURE);
    double one_row = count * (6 * dim + 2 * RFB_COST_FEATURE);
    return surface->meaning == POINTS_ARE_PAIRS ? 2 * one_row : rfb_cost_in(least, one_row);
}

void surface_evaluate(const error_surface *surface, rfb_precision least, rfb_view points, double *errors,
                      rfb_matrix gradients, void *scratch)
{
    if (surface->meaning == POINTS_ARE_DIAGONAL)
        nystrom_evaluate(surface, points, errors, gradients, scratch);
    else
        fourier_evaluate(surface, least, points, errors, gradients, scratch);
}
