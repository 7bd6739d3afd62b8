/* Circulant random features (Yu, Kumar, Rowley and Chang, 2015).
 * Blocks circ(g) B / sigma of side p, with g normal and B signs, applied as a convolution through FFTW. Each row alone
 * is normal, so the map is unbiased. O(D + d) memory, and O((D + d) log d) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>

enum { FORM };

static const rfb_param params[] = {[FORM] = RFB_FOURIER_FORM_PARAM, {NULL}};

static rfb_block_stack stack_of(const rfb_problem *problem)
{
    return rfb_fft_stack(problem, rfb_choice_setting(problem, FORM), problem->dim, true);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_law_is(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("circulant blocks need a kernel whose frequencies are normal, such as the Gaussian");
    return rfb_structured_describe(problem, stack_of(problem), RFB_UNBIASED, 3);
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
    rfb_block_stack stack = stack_of(problem);
    size_t spectrum_size = stack.total / stack.length * (stack.length / 2 + 1);
    rfb_matrix signs = rfb_map_add_array(map, "signs", 1, stack.total, problem->precision);
    rfb_matrix spectra = rfb_map_add_array(map, "spectra", 1, 2 * spectrum_size, problem->precision);
    if (!signs.data || !spectra.data || !rfb_map_add_fft(map, stack, true))
        return rfb_out_of_memory(error);

    rfb_draw_signs(rfb_stream(context, "signs"), 1, signs, 0);
    draw_spectra(rfb_stream(context, "spectra"), stack.length, problem->kernel->sigma, spectra);
    return rfb_structured_fit(problem, context, stack, map, error);
}

typedef struct {
    rfb_view signs, spectra;
    const rfb_fft *plan;
} factors;

/* x becomes circ(g) B x. */
static void project(const void *state, rfb_span *x)
{
    const factors *by = state;
    rfb_apply_diagonal(x, &by->signs, 0);
    rfb_apply_circulant(x, by->plan, &by->spectra);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    factors by = {rfb_map_array(map, "signs"), rfb_map_array(map, "spectra"), rfb_map_handle(map)};
    rfb_structured_transform(map, stack_of(rfb_map_problem(map)), project, &by, x, z, scratch);
}

static rfb_cost cost(const rfb_problem *problem)
{
    return rfb_structured_cost(problem, stack_of(problem), 1, 0, 2);
}

const rfb_variant circulant_variant = {
    .name = "circulant",
    .summary = "Features whose frequencies are shifts of one normal vector, with random signs",
    .citation = "Yu, Kumar, Rowley and Chang (2015), Compact nonlinear maps and circulant extensions",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
};
