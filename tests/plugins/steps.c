/* The default sorf, orf and qmc, made again from the public steps. Under the built-ins' names they get the same random
 * streams, and so must give the same numbers. */
#include <math.h>
#include <rffbench/rffbench.h>

static rfb_block_stack stack_of(const rfb_problem *problem)
{
    return rfb_hadamard_stack(problem, RFB_FORM_PAIRED, problem->dim < 64 ? 64 : problem->dim);
}

static rfb_description describe_sorf(const rfb_problem *problem)
{
    return rfb_structured_describe(problem, stack_of(problem), 0, 3);
}

static rfb_status fit_sorf(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_block_stack stack = stack_of(problem);
    rfb_matrix diagonals = rfb_map_add_array(map, "diagonals", 4, stack.total, problem->precision);
    if (!diagonals.data)
        return rfb_out_of_memory(error);
    rfb_rng rng = rfb_stream(context, "diagonals");
    for (size_t round = 0; round < 3; round++)
        rfb_draw_signs(rfb_rng_branch(&rng, round), 1 / sqrt((double)stack.length), diagonals, round);
    for (size_t j = 0; j < stack.count; j++)
        rfb_set(diagonals, 3, j, sqrt(rfb_kernel_second_moment(problem->kernel, stack.length)));
    return rfb_structured_fit(problem, context, stack, map, error);
}

static void project(const void *diagonals, rfb_span *x)
{
    for (size_t round = 0; round < 3; round++) {
        rfb_apply_diagonal(x, diagonals, round);
        rfb_apply_hadamard(x);
    }
    rfb_apply_diagonal(x, diagonals, 3);
}

static void transform_sorf(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    rfb_view diagonals = rfb_map_array(map, "diagonals");
    rfb_structured_transform(map, stack_of(rfb_map_problem(map)), project, &diagonals, x, z, scratch);
}

static rfb_description describe_orf(const rfb_problem *problem)
{
    rfb_description description = rfb_fourier_describe(problem, RFB_FORM_PAIRED, RFB_UNBIASED | RFB_NESTED);
    description.fit_bytes += rfb_orthogonal_bytes(problem->dim);
    return description;
}

static rfb_status fit_orf(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix w = rfb_scratch_matrix(context, rfb_frequency_count(RFB_FORM_PAIRED, problem->width), problem->dim);
    if (!w.data)
        return rfb_out_of_memory(error);
    rfb_status status = rfb_orthogonal_draw(problem->kernel, context, RFB_NORMS_INDEPENDENT, w, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(w), NULL, map, error);
}

static bool theory_orf(const rfb_problem *problem, rfb_theory *theory)
{
    return rfb_orthogonal_theory(problem, RFB_FORM_PAIRED, theory);
}

static rfb_description describe_qmc(const rfb_problem *problem)
{
    return rfb_quasi_describe(problem, RFB_FORM_PAIRED, RFB_UNBIASED | RFB_NESTED);
}

static rfb_status fit_qmc(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_quasi_draw draw;
    size_t count = rfb_frequency_count(RFB_FORM_PAIRED, problem->width);
    rfb_status status = rfb_quasi_draw_new(problem, context, RFB_SEQUENCE_SOBOL, count, &draw, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(rfb_quasi_draw_mix(&draw)), NULL, map, error);
}

static const rfb_variant sorf = {"sorf", .describe = describe_sorf, .fit = fit_sorf, .transform = transform_sorf};
static const rfb_variant orf = {"orf", .describe = describe_orf, .fit = fit_orf, .transform = rfb_fourier_transform,
                                .theory = theory_orf};
static const rfb_variant qmc = {"qmc", .describe = describe_qmc, .fit = fit_qmc, .transform = rfb_fourier_transform};

const rfb_plugin rfb_plugin_table = {RFB_ABI, (const rfb_variant *const[]){&sorf, &orf, &qmc, NULL}};
