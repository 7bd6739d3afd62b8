/* Random Fourier features (Rahimi and Recht, 2007), for independent draws w from the kernel's spectral law:
 * z(x) = sqrt(2/D) cos(w.x + b) for D of them, or sqrt(2/D) [cos w.x, sin w.x] for D/2.
 * O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

static const char citation[] = "Rahimi and Recht, Random Features for Large-Scale Kernel Machines, NIPS 2007";

enum { PHASE };

static const rfb_param offset_params[] = {
    [PHASE] = {"phase", RFB_PARAM_BOOLEAN, "true",
               .summary = "false leaves b out: a wrong map, as a control, whose mean is k(x - y) + k(x + y)"},
    {0},
};

static rfb_matrix draw_frequencies(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form)
{
    rfb_matrix w = rfb_scratch_matrix(context, rfb_frequency_count(form, problem->width), problem->dim);
    rfb_rng rng = rfb_stream(context, "frequencies");
    if (w.data)
        rfb_kernel_draw(problem->kernel, &rng, w);
    return w;
}

/* z(x) = sqrt(2/D) [cos w.x, sin w.x] */

static rfb_description describe_paired(const rfb_problem *problem)
{
    return rfb_fourier_describe(problem, RFB_FORM_PAIRED, RFB_UNBIASED | RFB_NESTED);
}

static rfb_status fit_paired(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix w = draw_frequencies(problem, context, RFB_FORM_PAIRED);
    if (!w.data)
        return rfb_out_of_memory(error);
    return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(w), NULL, map, error);
}

static rfb_cost cost_paired(const rfb_problem *problem)
{
    return rfb_fourier_cost(problem, RFB_FORM_PAIRED);
}

static bool theory_paired(const rfb_problem *problem, rfb_theory *theory)
{
    return rfb_independent_theory(problem, RFB_FORM_PAIRED, theory);
}

const rfb_variant rff_paired_variant = {
    .name = "rff-paired",
    .summary = "Random Fourier features: a cosine and a sine for each frequency",
    .citation = citation,
    .describe = describe_paired,
    .fit = fit_paired,
    .transform = rfb_fourier_transform,
    .cost = cost_paired,
    .theory = theory_paired,
};

/* z(x) = sqrt(2/D) cos(w.x + b) */

static rfb_description describe_offset(const rfb_problem *problem)
{
    rfb_description description = rfb_fourier_describe(problem, RFB_FORM_OFFSET, RFB_UNBIASED | RFB_NESTED);
    if (!rfb_flag_setting(problem, PHASE))
        description.traits &= ~(unsigned)(RFB_UNBIASED | RFB_SHIFT_INVARIANT);
    return description;
}

static rfb_status fit_offset(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix w = draw_frequencies(problem, context, RFB_FORM_OFFSET);
    if (!w.data)
        return rfb_out_of_memory(error);
    rfb_rng phases = rfb_stream(context, "phases");
    rfb_rng *b = rfb_flag_setting(problem, PHASE) ? &phases : NULL;
    rfb_status status = rfb_projection_fit(problem, rfb_as_view(w), map, error);
    return status == RFB_OK ? rfb_fourier_fit_columns(problem, RFB_FORM_OFFSET, NULL, b, map, error) : status;
}

static rfb_cost cost_offset(const rfb_problem *problem)
{
    return rfb_fourier_cost(problem, RFB_FORM_OFFSET);
}

static bool theory_offset(const rfb_problem *problem, rfb_theory *theory)
{
    return rfb_flag_setting(problem, PHASE) && rfb_independent_theory(problem, RFB_FORM_OFFSET, theory);
}

const rfb_variant rff_offset_variant = {
    .name = "rff-offset",
    .summary = "Random Fourier features: a cosine with a random phase for each frequency",
    .citation = citation,
    .params = offset_params,
    .describe = describe_offset,
    .fit = fit_offset,
    .transform = rfb_fourier_transform,
    .cost = cost_offset,
    .theory = theory_offset,
};
