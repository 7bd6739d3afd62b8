/* Fastfood (Le, Sarlos and Smola, 2013).
 * Blocks S H G P H B / sqrt(p) of side p, with H the Hadamard matrix of +-1, B signs, P a permutation, G normal, and
 * S a radius over |G|. Each row's direction is uniform, so the map is unbiased. O(D + d) memory, and
 * O((D + d) log d) time a row. */
#include "steps/structured.h"

#include <math.h>

enum { FORM };
enum { SIGNS, NORMALS, DIAGONALS };

static const rfb_param params[] = {[FORM] = FOURIER_FORM_PARAM, {NULL}};

static block_stack stack_of(const rfb_problem *problem)
{
    return hadamard_stack(problem, (rfb_fourier_form)problem->settings.values[FORM], problem->dim);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_RADIAL))
        return rfb_decline("uniform directions need a radial kernel, and would be biased on this one");
    return structured_describe(problem, stack_of(problem), RFB_UNBIASED, DIAGONALS + 1);
}

/* Each block's permutation, as positions within its span. */
static void draw_permutations(rfb_rng rng, block_stack stack, size_t *order, uint32_t *positions)
{
    for (size_t first = 0; first < stack.total; first += stack.length) {
        for (size_t j = 0; j < stack.length; j++)
            order[j] = first % stack.span + j;
        rfb_rng_shuffle(&rng, order, stack.length, stack.length);
        for (size_t j = 0; j < stack.length; j++)
            positions[first + j] = (uint32_t)order[j];
    }
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    block_stack stack = stack_of(problem);
    rfb_matrix diagonals = rfb_map_add_array(map, "diagonals", DIAGONALS, stack.total, problem->precision);
    uint32_t *positions = rfb_map_add_array(map, "permutation", 1, stack.total, RFB_FLOAT32).data;
    size_t *order = rfb_scratch(context, stack.length, sizeof *order);
    double *scales = rfb_scratch(context, stack.total, sizeof *scales);
    if (!diagonals.data || !positions || !order || !scales)
        return rfb_out_of_memory(error);

    draw_signs(rfb_stream(context, "signs"), 1 / sqrt((double)stack.length),
               rfb_matrix_block(diagonals, SIGNS, 0, 1, stack.total));
    draw_permutations(rfb_stream(context, "permutations"), stack, order, positions);
    rfb_rng normals = rfb_stream(context, "normals"), radii = rfb_stream(context, "radii");
    for (size_t first = 0; first < stack.count; first += stack.length) {
        double squares = 0;
        for (size_t j = first; j < first + stack.length; j++) {
            double normal = rfb_rng_normal(&normals);
            rfb_set(diagonals, NORMALS, j, normal);
            squares += normal * normal;
        }
        for (size_t j = first; j < first + stack.length && j < stack.count; j++)
            scales[j] = rfb_kernel_draw_radius(problem->kernel, &radii, stack.length) / sqrt(squares);
    }
    return structured_fit(problem, context, stack, scales, map, error);
}

typedef struct {
    rfb_view diagonals;
    const uint32_t *positions;
} factors;

static const void *project(const void *state, const span_input *in, size_t first)
{
    const factors *by = state;
    size_t span = in->stack.span, length = in->stack.length;
    in->loops->hadamard(in->row, element_at(by->diagonals, SIGNS, first), in->spare, span, length);
    in->loops->gather(in->spare, by->positions + first, in->work, span);
    in->loops->hadamard(in->work, element_at(by->diagonals, NORMALS, first), in->work, span, length);
    return in->work;
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    factors by = {rfb_map_array(map, "diagonals"), rfb_map_array(map, "permutation").data};
    structured_transform(map, stack_of(rfb_map_problem(map)), project, &by, x, z, scratch);
}

const rfb_variant fastfood_variant = {
    .name = "fastfood",
    .summary = "Fourier features from two Hadamard transforms, a permutation and three diagonals",
    .citation = "Le, Sarlos and Smola (2013), Fastfood: approximating kernel expansions in loglinear time",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
};
