/* Structured orthogonal random features (Yu, Suresh, Choromanski, Holtmann-Rice and Kumar, 2016).
 * Blocks R H D1 H D2 H D3 of side p, with H the orthonormal Hadamard matrix, Di random signs and R radii; or with the
 * unitary DFT of p/2 complex numbers and random phases. O(D + d) memory, and O((D + d) log d) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>
#include <sys/param.h>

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
    [FORM] = RFB_FOURIER_FORM_PARAM,
    {NULL},
};

static bool uses_fft(const rfb_problem *problem)
{
    return rfb_choice_setting(problem, TRANSFORM) == FFT;
}

static bool has_fixed_norms(const rfb_problem *problem)
{
    if (!rfb_is_set(problem, NORMS))
        return rfb_kernel_law_is(problem->kernel, RFB_KERNEL_NORMAL_LAW);
    return rfb_choice_setting(problem, NORMS) == FIXED;
}

static rfb_block_stack stack_of(const rfb_problem *problem)
{
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    size_t least = MAX(problem->dim, rfb_count_setting(problem, MIN_PAD));
    return uses_fft(problem) ? rfb_fft_stack(problem, form, least, false) : rfb_hadamard_stack(problem, form, least);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_law_is(problem->kernel, RFB_KERNEL_RADIAL))
        return rfb_decline("orthogonal directions need a radial kernel, and would be biased on this one");
    if (has_fixed_norms(problem) && !rfb_kernel_law_is(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("fixed norms need a kernel whose frequencies are normal, such as the Gaussian");
    return rfb_structured_describe(problem, stack_of(problem), 0, rfb_count_setting(problem, ROUNDS));
}

static void draw_phases(rfb_rng rng, double magnitude, rfb_matrix array, size_t row)
{
    for (size_t j = 0; j < array.cols; j += 2) {
        double angle = 2 * M_PI * rfb_rng_uniform(&rng);
        rfb_set(array, row, j, magnitude * cos(angle));
        rfb_set(array, row, j + 1, magnitude * sin(angle));
    }
}

/* Each diagonal carries the factor that makes its transform orthonormal. */
static void draw_diagonals(const rfb_problem *problem, rfb_rng rng, double p, rfb_matrix d)
{
    for (size_t round = 0; round < d.rows; round++) {
        if (uses_fft(problem))
            draw_phases(rfb_rng_branch(&rng, round), 1 / sqrt(p / 2), d, round);
        else
            rfb_draw_signs(rfb_rng_branch(&rng, round), 1 / sqrt(p), d, round);
    }
}

static void draw_radii(const rfb_problem *problem, rfb_rng rng, size_t p, rfb_matrix r)
{
    bool fixed = has_fixed_norms(problem);
    double fixed_radius = rfb_kernel_fixed_radius(problem->kernel, p);
    for (size_t j = 0; j < r.cols; j++)
        rfb_set(r, 0, j, fixed ? fixed_radius : rfb_kernel_draw_radius(problem->kernel, &rng, p));
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_block_stack stack = stack_of(problem);
    rfb_matrix d =
        rfb_map_add_array(map, "diagonals", rfb_count_setting(problem, ROUNDS), stack.total, problem->precision);
    rfb_matrix r = rfb_map_add_array(map, "scales", 1, stack.count, problem->precision);
    if (!d.data || !r.data || (uses_fft(problem) && !rfb_map_add_fft(map, stack, false)))
        return rfb_out_of_memory(error);

    draw_diagonals(problem, rfb_stream(context, "diagonals"), (double)stack.length, d);
    draw_radii(problem, rfb_stream(context, "radii"), stack.length, r);
    rfb_status status = rfb_check_frequencies(rfb_as_view(r), error);
    return status == RFB_OK ? rfb_structured_fit(problem, context, stack, map, error) : status;
}

typedef struct {
    rfb_view r, d;
    const rfb_fft *fft; /* NULL for the Hadamard transform */
} factors;

/* x becomes R H D1 H D2 H D3 x, at three rounds. */
static void project(const void *state, rfb_span *x)
{
    const factors *by = state;
    for (size_t round = 0; round < by->d.rows; round++) {
        if (by->fft) {
            rfb_apply_complex_diagonal(x, &by->d, round);
            rfb_apply_fft(x, by->fft);
        } else {
            rfb_apply_diagonal(x, &by->d, round);
            rfb_apply_hadamard(x);
        }
    }
    rfb_apply_diagonal(x, &by->r, 0);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    factors by = {rfb_map_array(map, "scales"), rfb_map_array(map, "diagonals"), rfb_map_handle(map)};
    rfb_structured_transform(map, stack_of(rfb_map_problem(map)), project, &by, x, z, scratch);
}

static rfb_cost cost(const rfb_problem *problem)
{
    /* In draws: a sign is one bit, a phase needs a sine, and a radius takes several numbers. */
    rfb_block_stack stack = stack_of(problem);
    size_t rounds = rfb_count_setting(problem, ROUNDS);
    double radii = has_fixed_norms(problem) ? 0 : 2 * (double)stack.count / (double)stack.total;
    if (uses_fft(problem))
        return rfb_structured_cost(problem, stack, radii + (double)rounds, 0, rounds);
    return rfb_structured_cost(problem, stack, radii + 0.07 * (double)rounds, rounds, 0);
}

const rfb_variant sorf_variant = {
    .name = "sorf",
    .summary = "Nearly orthogonal directions from fast transforms and random signs; slightly biased",
    .citation = "Yu, Suresh, Choromanski, Holtmann-Rice and Kumar (2016), Orthogonal random features",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
};
