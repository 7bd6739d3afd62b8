/* Fastfood (Le, Sarlos and Smola, 2013).
 * Blocks S H G P H B / sqrt(p) of side p, with H the Hadamard matrix of +-1, B signs, P a permutation, G normal, and
 * S a radius over |G|. Each row's direction is uniform, so the map is unbiased. O(D + d) memory, and
 * O((D + d) log d) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>

enum { FORM };

static const rfb_param params[] = {[FORM] = RFB_FOURIER_FORM_PARAM, {NULL}};

static rfb_block_stack stack_of(const rfb_problem *problem)
{
    return rfb_hadamard_stack(problem, rfb_choice_setting(problem, FORM), problem->dim);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_law_is(problem->kernel, RFB_KERNEL_RADIAL))
        return rfb_decline("uniform directions need a radial kernel, and would be biased on this one");
    return rfb_structured_describe(problem, stack_of(problem), RFB_UNBIASED, 3);
}

/* G is normal. Each row of H G P H B / sqrt(p) then has its block's length |G|, which S turns into a radius. */
static void draw_normals_and_scales(const rfb_kernel *kernel, rfb_context *context, size_t p, rfb_matrix g,
                                    rfb_matrix s)
{
    rfb_rng normals = rfb_stream(context, "normals"), radii = rfb_stream(context, "radii");
    for (size_t first = 0; first < s.cols; first += p) {
        double squares = 0;
        for (size_t j = first; j < first + p; j++) {
            double normal = rfb_rng_normal(&normals);
            rfb_set(g, 0, j, normal);
            squares += normal * normal;
        }
        for (size_t j = first; j < first + p && j < s.cols; j++)
            rfb_set(s, 0, j, rfb_kernel_draw_radius(kernel, &radii, p) / sqrt(squares));
    }
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_block_stack stack = stack_of(problem);
    rfb_matrix b = rfb_map_add_array(map, "signs", 1, stack.total, problem->precision);
    rfb_matrix g = rfb_map_add_array(map, "normals", 1, stack.total, problem->precision);
    rfb_matrix s = rfb_map_add_array(map, "scales", 1, stack.count, problem->precision);
    if (!b.data || !g.data || !s.data || !rfb_map_add_permutations(map, stack, rfb_stream(context, "permutations")))
        return rfb_out_of_memory(error);

    rfb_draw_signs(rfb_stream(context, "signs"), 1 / sqrt((double)stack.length), b, 0);
    draw_normals_and_scales(problem->kernel, context, stack.length, g, s);
    rfb_status status = rfb_check_frequencies(rfb_as_view(s), error);
    return status == RFB_OK ? rfb_structured_fit(problem, context, stack, map, error) : status;
}

typedef struct {
    rfb_view s, g, b;
    const rfb_permutations *p;
} factors;

/* x becomes S H G P H B x. */
static void project(const void *state, rfb_span *x)
{
    const factors *by = state;
    rfb_apply_diagonal(x, &by->b, 0);
    rfb_apply_hadamard(x);
    rfb_apply_permutation(x, by->p);
    rfb_apply_diagonal(x, &by->g, 0);
    rfb_apply_hadamard(x);
    rfb_apply_diagonal(x, &by->s, 0);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    factors by = {rfb_map_array(map, "scales"), rfb_map_array(map, "normals"), rfb_map_array(map, "signs"),
                  rfb_map_handle(map)};
    rfb_structured_transform(map, stack_of(rfb_map_problem(map)), project, &by, x, z, scratch);
}

static rfb_cost cost(const rfb_problem *problem)
{
    /* The permutation takes about as long as a third transform, and a radius as long as several draws. */
    rfb_block_stack stack = stack_of(problem);
    return rfb_structured_cost(problem, stack, 1 + 2 * (double)stack.count / (double)stack.total, 3, 0);
}

const rfb_variant fastfood_variant = {
    .name = "fastfood",
    .summary = "Features from two Hadamard transforms, a permutation and three diagonals",
    .citation = "Le, Sarlos and Smola (2013), Fastfood: approximating kernel expansions in loglinear time",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
};
