/* The parts of the Fourier step that dense and structured maps share. */
#ifndef STEPS_FOURIER_H
#define STEPS_FOURIER_H

#include "numerics/loops.h"
#include "numerics/sizes.h"

/* Given a map with this array, a structured transform writes the projections of its rows there, and no features. */
#define PROJECTIONS_ARRAY "requested projections"

/* As rfb_fourier_describe, without the memory of a projection. */
rfb_description fourier_describe_columns(const rfb_problem *problem, rfb_fourier_form form, unsigned traits);
/* The arrays that rfb_fourier_fit_columns added. */
fourier_columns fourier_columns_of(const rfb_map *map);
/* Fills `factors` with the kernel's envelope at each row and returns it, or returns NULL where that is 1. */
const double *fourier_envelopes(const rfb_kernel *kernel, rfb_view x, double *factors);

/* The columns of z, in `rows` rows from `row`, that belong to `count` frequencies from `first`. */
static inline rfb_matrix fourier_block(rfb_fourier_form form, rfb_matrix z, size_t row, size_t rows, size_t first,
                                       size_t count)
{
    size_t each = form == RFB_FORM_PAIRED ? 2 : 1;
    return rfb_matrix_block(z, row, first * each, rows, min_size(count * each, z.cols - first * each));
}

#endif
