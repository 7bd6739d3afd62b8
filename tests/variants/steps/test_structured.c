/* The factors of structured blocks, in orders that no built-in variant uses. */
#include "../trial.h"

#include <stdlib.h>

enum { SIDE = 16, WIDTH = 600, ROWS = 3 };
enum { NORMALISER, HALVES, ONES, DIAGONALS };

static rfb_block_stack stack_of(const rfb_problem *problem)
{
    return rfb_hadamard_stack(problem, RFB_FORM_PAIRED, SIDE);
}

static rfb_description describe(const rfb_problem *problem)
{
    return rfb_structured_describe(problem, stack_of(problem), 0, DIAGONALS);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_block_stack stack = stack_of(problem);
    rfb_matrix diagonals = rfb_map_add_array(map, "diagonals", DIAGONALS, stack.total, RFB_FLOAT64);
    cr_assert(diagonals.data && rfb_map_add_fft(map, stack, false));
    for (size_t j = 0; j < stack.total; j++) {
        rfb_set(diagonals, NORMALISER, j, 1.0 / SIDE);
        rfb_set(diagonals, HALVES, j, 0.5);
        rfb_set(diagonals, ONES, j, 1);
    }
    return rfb_structured_fit(problem, context, stack, map, error);
}

static void identity(const void *map, rfb_span *x)
{
    rfb_view diagonals = rfb_map_array(map, "diagonals");
    rfb_apply_diagonal(x, &diagonals, ONES);
}

/* H H = p I. */
static void two_hadamards(const void *map, rfb_span *x)
{
    rfb_view diagonals = rfb_map_array(map, "diagonals");
    rfb_apply_hadamard(x);
    rfb_apply_hadamard(x);
    rfb_apply_diagonal(x, &diagonals, NORMALISER);
}

/* On p/2 complex numbers, F^4 = (p/2)^2 I, which is 4p I at p = 16. */
static void four_ffts(const void *map, rfb_span *x)
{
    rfb_view diagonals = rfb_map_array(map, "diagonals");
    for (int i = 0; i < 4; i++)
        rfb_apply_fft(x, rfb_map_handle(map));
    rfb_apply_diagonal(x, &diagonals, NORMALISER);
    rfb_apply_diagonal(x, &diagonals, HALVES);
    rfb_apply_diagonal(x, &diagonals, HALVES);
}

static rfb_span_projector *chosen;

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    rfb_structured_transform(map, stack_of(rfb_map_problem(map)), chosen, map, x, z, scratch);
}

Test(structured_steps, products_that_equal_the_identity_give_its_features)
{
    const rfb_variant variant = {"factors", .describe = describe, .fit = fit, .transform = transform};
    rfb_kernel *kernel = rfb_kernel_by_name("gaussian", 1, NULL, NULL);
    rfb_map *map = rfb_map_fit(&variant, &(rfb_problem){.kernel = kernel, .dim = SIDE - 3, .width = WIDTH}, NULL);
    cr_assert(map);
    rfb_matrix x = normal_rows(ROWS, SIDE - 3, 1, 1, 0), expected = zeros(ROWS, WIDTH), z = zeros(ROWS, WIDTH);
    chosen = identity;
    cr_assert_eq(rfb_map_transform(map, rfb_as_view(x), expected, NULL), RFB_OK);
    rfb_span_projector *const products[] = {two_hadamards, four_ffts};
    for (size_t i = 0; i < 2; i++) {
        chosen = products[i];
        cr_assert_eq(rfb_map_transform(map, rfb_as_view(x), z, NULL), RFB_OK);
        cr_expect_lt(rfb_measure_gap(rfb_as_view(z), 1, rfb_as_view(expected)).sum_squares, 1e-26, "product %zu", i);
    }
    free(x.data);
    free(expected.data);
    free(z.data);
    rfb_map_free(map);
    rfb_kernel_free(kernel);
}
