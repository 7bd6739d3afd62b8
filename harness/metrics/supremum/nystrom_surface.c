/* Nystrom's error at x = y: |M k(landmarks, x)|^2 - k(x, x). */
#include "metrics/supremum/surface.h"

#include <rffbench/gradient.h>
#include <rffbench/linalg.h>
#include <string.h>

bool nystrom_read(error_surface *surface, const rfb_map *map, size_t width)
{
    size_t whole = rfb_map_problem(map)->width;
    if (!rfb_map_has_array(map, "landmarks", whole, surface->dim) ||
        !rfb_map_has_array(map, RFB_MIXING_ARRAY, whole, whole))
        return false;
    surface->meaning = POINTS_ARE_DIAGONAL;
    surface->basis = owned_matrix_new(width, surface->dim);
    surface->mixing = owned_matrix_new(width, width);
    rfb_copy_scaled(rfb_view_block(rfb_map_array(map, "landmarks"), 0, 0, width, surface->dim), 1, surface->basis);
    rfb_copy_scaled(rfb_view_block(rfb_map_array(map, RFB_MIXING_ARRAY), 0, 0, width, width), 1, surface->mixing);
    return true;
}

void nystrom_evaluate(const error_surface *surface, rfb_view points, double *errors, rfb_matrix gradients,
                      void *scratch)
{
    const rfb_kernel *kernel = surface->kernel;
    rfb_view landmarks = rfb_as_view(surface->basis), mixing = rfb_as_view(surface->mixing);
    rfb_matrix z = buffer_take(&scratch, points.rows, landmarks.rows, RFB_FLOAT64);
    rfb_kernel_matrix(kernel, points, landmarks, z, scratch);
    rfb_trmm(z, mixing, RFB_TRANSPOSED);
    for (size_t i = 0; i < points.rows; i++) {
        const double *x = rfb_view_row(points, i);
        errors[i] = rfb_squared_norm(rfb_as_view(z), i) - rfb_kernel_value(kernel, x, x, points.cols);
    }

    /* Each row becomes half the derivative of |z|^2 in the kernel's values at the landmarks. */
    rfb_trmm(z, mixing, RFB_PLAIN);
    for (size_t i = 0; i < points.rows; i++) {
        const double *x = rfb_view_row(points, i), *weights = rfb_matrix_row(z, i);
        double *gradient = memset(rfb_matrix_row(gradients, i), 0, points.cols * sizeof *gradient);
        rfb_kernel_add_gradient(kernel, x, x, points.cols, -2, gradient);
        for (size_t j = 0; j < landmarks.rows; j++)
            rfb_kernel_add_gradient(kernel, x, rfb_view_row(landmarks, j), points.cols, 2 * weights[j], gradient);
    }
}
