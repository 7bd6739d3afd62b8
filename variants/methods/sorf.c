/* Structured orthogonal random features (Yu, Suresh, Choromanski, Holtmann-Rice and Kumar, 2016).
 * Blocks R H D1 H D2 H D3 of side p, with H the orthonormal Hadamard matrix, Di random signs and R radii; or with the
 * unitary DFT of p/2 complex numbers and random phases. O(D + d) memory, and O((D + d) log d) time a row. */
#include "numerics/fft.h"
#include "numerics/sizes.h"
#include "steps/structured.h"

#include <math.h>

enum { ROUNDS, NORMS, TRANSFORM, MIN_PAD, FORM };
enum { FIXED, INDEPENDENT };
enum { HADAMARD, FFT };

static const char *const norm_names[] = {[FIXED] = "fixed", [INDEPENDENT] = "independent", NULL};
static const char *const transform_names[] = {[HADAMARD] = "hadamard", [FFT] = "fft", NULL};

static const rfb_param params[] = {
    [ROUNDS] = {"rounds", RFB_PARAM_INTEGER, "3", 1, 16, .summary = "random diagonals, each followed by the transform"},
    [NORMS] = {"norms", RFB_PARAM_CHOICE, NULL, .choices = norm_names,
               .summary = "equal radii (the default for normal frequencies), or drawn one by one (for other kernels)"},
    [TRANSFORM] = {"transform", RFB_PARAM_CHOICE, "hadamard", .choices = transform_names,
                   .summary = "Hadamard with random signs, or FFTW's complex DFT with random phases, which pads less"},
    [MIN_PAD] = {"min_pad", RFB_PARAM_INTEGER, "64", 1, 1 << 20,
                 .summary = "the least side of a block; smaller blocks have more bias"},
    [FORM] = FOURIER_FORM_PARAM,
    {NULL},
};

static bool uses_fft(const rfb_problem *problem)
{
    return problem->settings.values[TRANSFORM] == FFT;
}

static bool has_fixed_norms(const rfb_problem *problem)
{
    double norms = problem->settings.values[NORMS];
    return isnan(norms) ? rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW) : norms == FIXED;
}

static block_stack stack_of(const rfb_problem *problem)
{
    rfb_fourier_form form = (rfb_fourier_form)problem->settings.values[FORM];
    size_t least = max_size(problem->dim, (size_t)problem->settings.values[MIN_PAD]);
    return uses_fft(problem) ? fft_stack(problem, form, 2 * fft_length((least + 1) / 2))
                             : hadamard_stack(problem, form, least);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_RADIAL))
        return rfb_decline("orthogonal directions need a radial kernel, and would be biased on this one");
    if (has_fixed_norms(problem) && !rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("fixed norms need a kernel whose frequencies are normal, such as the Gaussian");
    return structured_describe(problem, stack_of(problem), 0, (size_t)problem->settings.values[ROUNDS]);
}

static void draw_phases(rfb_rng rng, double magnitude, rfb_matrix row)
{
    for (size_t j = 0; j < row.cols; j += 2) {
        double angle = 2 * M_PI * rfb_rng_uniform(&rng);
        rfb_set(row, 0, j, magnitude * cos(angle));
        rfb_set(row, 0, j + 1, magnitude * sin(angle));
    }
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    block_stack stack = stack_of(problem);
    size_t rounds = (size_t)problem->settings.values[ROUNDS];
    rfb_matrix diagonals = rfb_map_add_array(map, "diagonals", rounds, stack.total, problem->precision);
    double *radii = rfb_scratch(context, stack.count, sizeof *radii);
    if (!diagonals.data || !radii)
        return rfb_out_of_memory(error);

    /* Each diagonal carries its transform's normalisation. */
    size_t points = uses_fft(problem) ? stack.length / 2 : stack.length;
    rfb_rng rng = rfb_stream(context, "diagonals");
    for (size_t round = 0; round < rounds; round++)
        (uses_fft(problem) ? draw_phases : draw_signs)(rfb_rng_branch(&rng, round), 1 / sqrt((double)points),
                                                       rfb_matrix_block(diagonals, round, 0, 1, stack.total));
    if (uses_fft(problem)) {
        fft_plan *plan = fft_plan_new(points, stack.span / stack.length, false, problem->precision);
        if (!plan)
            return rfb_out_of_memory(error);
        rfb_map_set_handle(map, plan, stack.length * rfb_element_size(problem->precision), fft_plan_free);
    }

    rng = rfb_stream(context, "radii");
    bool fixed = has_fixed_norms(problem);
    double usual = sqrt(rfb_kernel_second_moment(problem->kernel, stack.length));
    for (size_t j = 0; j < stack.count; j++)
        radii[j] = fixed ? usual : rfb_kernel_draw_radius(problem->kernel, &rng, stack.length);
    return structured_fit(problem, context, stack, radii, map, error);
}

typedef struct {
    rfb_view diagonals;
    const fft_plan *plan;
} rotations;

static const void *project(const void *state, const span_input *in, size_t first)
{
    const rotations *by = state;
    const void *values = in->row;
    for (size_t round = 0; round < by->diagonals.rows; round++, values = in->work) {
        const void *diagonal = element_at(by->diagonals, round, first);
        if (by->plan) {
            in->loops->multiply_complex(values, diagonal, in->spare, in->stack.span / 2);
            fft_forward(by->plan, in->spare, in->work);
        } else {
            in->loops->hadamard(values, diagonal, in->work, in->stack.span, in->stack.length);
        }
    }
    return values;
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    rotations by = {rfb_map_array(map, "diagonals"), rfb_map_handle(map)};
    structured_transform(map, stack_of(rfb_map_problem(map)), project, &by, x, z, scratch);
}

const rfb_variant sorf_variant = {
    .name = "sorf",
    .summary = "Nearly orthogonal directions from fast transforms and random signs; slightly biased",
    .citation = "Yu, Suresh, Choromanski, Holtmann-Rice and Kumar (2016), Orthogonal random features",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
};
