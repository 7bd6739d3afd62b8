/* Circulant random features (Yu, Kumar, Rowley and Chang, 2015).
 * Blocks circ(g) B / sigma of side p, with g normal and B signs, applied as a convolution through FFTW. Each row alone
 * is normal, so the map is unbiased. O(D + d) memory, and O((D + d) log d) time a row. */
#include "numerics/fft.h"
#include "steps/structured.h"

#include <math.h>

enum { FORM };

static const rfb_param params[] = {[FORM] = FOURIER_FORM_PARAM, {NULL}};

static block_stack stack_of(const rfb_problem *problem)
{
    return fft_stack(problem, (rfb_fourier_form)problem->settings.values[FORM], fft_length(problem->dim));
}

/* The complex numbers in the spectra of the blocks that hold `frequencies`. */
static size_t spectrum_size(block_stack stack, size_t frequencies)
{
    return frequencies / stack.length * (stack.length / 2 + 1);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("circulant blocks need a kernel whose frequencies are normal, such as the Gaussian");
    return structured_describe(problem, stack_of(problem), RFB_UNBIASED, 3);
}

/* The DFT of white noise is white noise, real where it is its own conjugate, so g's spectrum is drawn directly. It
 * carries the inverse transform's 1/p. */
static void draw_spectra(rfb_rng rng, size_t length, double sigma, rfb_matrix spectra)
{
    double deviation = 1 / (sigma * sqrt((double)length));
    for (size_t j = 0; j < spectra.cols; j += 2) {
        bool real = j % (2 * (length / 2 + 1)) % length == 0;
        rfb_set(spectra, 0, j, rfb_rng_normal(&rng) * deviation * (real ? 1 : M_SQRT1_2));
        rfb_set(spectra, 0, j + 1, real ? 0 : rfb_rng_normal(&rng) * deviation * M_SQRT1_2);
    }
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    block_stack stack = stack_of(problem);
    rfb_precision precision = problem->precision;
    rfb_matrix signs = rfb_map_add_array(map, "signs", 1, stack.total, precision);
    rfb_matrix spectra = rfb_map_add_array(map, "spectra", 1, 2 * spectrum_size(stack, stack.total), precision);
    fft_plan *plan =
        signs.data && spectra.data ? fft_plan_new(stack.length, stack.span / stack.length, true, precision) : NULL;
    if (!plan)
        return rfb_out_of_memory(error);
    rfb_map_set_handle(map, plan, stack.length * rfb_element_size(precision), fft_plan_free);

    draw_signs(rfb_stream(context, "signs"), 1, signs);
    draw_spectra(rfb_stream(context, "spectra"), stack.length, problem->kernel->sigma, spectra);
    return structured_fit(problem, context, stack, NULL, map, error);
}

typedef struct {
    rfb_view signs, spectra;
    const fft_plan *plan;
} factors;

static const void *project(const void *state, const span_input *in, size_t first)
{
    const factors *by = state;
    in->loops->multiply(in->row, element_at(by->signs, 0, first), in->work, in->stack.span);
    fft_forward(by->plan, in->work, in->spare);
    in->loops->multiply_complex(in->spare, element_at(by->spectra, 0, 2 * spectrum_size(in->stack, first)), in->spare,
                                spectrum_size(in->stack, in->stack.span));
    fft_backward(by->plan, in->spare, in->work);
    return in->work;
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    factors by = {rfb_map_array(map, "signs"), rfb_map_array(map, "spectra"), rfb_map_handle(map)};
    structured_transform(map, stack_of(rfb_map_problem(map)), project, &by, x, z, scratch);
}

const rfb_variant circulant_variant = {
    .name = "circulant",
    .summary = "Fourier features whose frequencies are shifts of one normal vector, with random signs",
    .citation = "Yu, Kumar, Rowley and Chang (2015), Compact nonlinear maps and circulant extensions",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
};
