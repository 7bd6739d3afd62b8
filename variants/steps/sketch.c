/* Steps for maps that hash. */
#include <rffbench/sketch.h>

#include "numerics/fft.h"
#include "numerics/loops.h"
#include "numerics/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void rfb_fill(rfb_matrix values, double value)
{
    loops_for(values.precision)->fill(values, value);
}

void rfb_scatter_add(rfb_view x, const void *weights, const uint32_t *columns, rfb_matrix out)
{
    loops_for(out.precision)->scatter_add(x, weights, columns, out);
}

void rfb_sketch_products(rfb_view x, rfb_view weights, const uint32_t *columns, rfb_matrix out, void *scratch)
{
    loops_for(out.precision)->sketch_products(x, weights, columns, out, scratch);
}

void rfb_scatter_multiply(rfb_view factors, const uint32_t *columns, rfb_matrix out)
{
    loops_for(out.precision)->scatter_multiply(factors, columns, out);
}

void rfb_add_bins(const rfb_grids *grids, rfb_view x, rfb_matrix z)
{
    loops_for(z.precision)->add_bins(grids, x, z);
}

struct rfb_convolver {
    size_t length;
    struct rfb_fft *plan;
};

/* FFTW is slow on real numbers whose count is odd or has a large factor. For such a width, the transform is long enough
 * for a linear convolution of two terms, which is then wrapped round. */
static size_t transform_length(size_t width)
{
    return width % 2 == 0 && fft_length(width) == width ? width : 2 * fft_length(width);
}

/* Room for the values or their spectrum. */
static size_t array_bytes(size_t length, rfb_precision precision)
{
    return aligned_bytes((length + 2) * rfb_element_size(precision));
}

rfb_convolver *rfb_convolver_new(size_t width, rfb_precision precision)
{
    rfb_convolver *convolver = malloc(sizeof *convolver);
    if (convolver) {
        convolver->length = transform_length(width);
        convolver->plan = fft_new(precision, convolver->length, 1, true);
        if (convolver->plan)
            return convolver;
    }
    free(convolver);
    return NULL;
}

void rfb_convolver_free(rfb_convolver *convolver)
{
    if (convolver)
        fft_free(convolver->plan);
    free(convolver);
}

size_t rfb_convolver_bytes(size_t width, rfb_precision precision)
{
    return 4 * array_bytes(transform_length(width), precision) + FFT_PLAN_BYTES;
}

double rfb_convolver_cost(size_t width, size_t count)
{
    const double stage = 7;
    size_t length = transform_length(width), transforms = count == 1 ? 0 : length == width ? count + 1 : 3 * count - 3;
    return stage * (double)length * (2 + (double)transforms * log2((double)length));
}

/* Turns a spectrum into the first `width` of `values`, which are then too large by the transform's length. */
static void invert(const rfb_convolver *convolver, void *spectrum, rfb_matrix values)
{
    fft_backward(convolver->plan, spectrum, values.data);
    if (convolver->length != values.cols)
        rfb_add_scaled(rfb_view_block(rfb_as_view(values), 0, values.cols, 1, values.cols), 1, values);
}

void rfb_convolve(const rfb_convolver *convolver, size_t count, rfb_convolution_term *term, const void *state,
                  rfb_matrix out, void *scratch)
{
    size_t length = convolver->length, size = rfb_element_size(out.precision);
    if (count == 1) {
        rfb_fill(out, 0);
        term(state, 0, out);
        return;
    }
    size_t room = array_bytes(length, out.precision);
    rfb_matrix values = rfb_matrix_of(scratch_take(&scratch, room), 1, out.cols, out.precision);
    void *product = scratch_take(&scratch, room), *spectrum = scratch;
    for (size_t index = 0; index < count; index++) {
        if (index > 1 && length != out.cols) {
            invert(convolver, product, values);
            rfb_copy_scaled(rfb_as_view(values), 1 / (double)length, values);
            memset((char *)values.data + out.cols * size, 0, (length - out.cols) * size);
            fft_forward(convolver->plan, values.data, product);
        }
        memset(values.data, 0, length * size);
        term(state, index, values);
        fft_forward(convolver->plan, values.data, index == 0 ? product : spectrum);
        if (index > 0)
            loops_for(out.precision)->multiply_complex(product, spectrum, product, length / 2 + 1);
    }
    invert(convolver, product, values);
    rfb_copy_scaled(rfb_as_view(values), 1 / (double)length, out);
}
