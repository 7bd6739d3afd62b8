/* Quasi-Monte Carlo features (Yang, Sindhwani, Avron and Mahoney, 2014).
 * Each frequency is the kernel's quantile function at one point of a Sobol or Halton sequence. Owen's scramble makes
 * every point uniform, so the map is unbiased. O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

enum { SEQUENCE, FORM };

static const rfb_param params[] = {
    [SEQUENCE] = {"sequence", RFB_PARAM_CHOICE, "sobol", .choices = rfb_sequence_names,
                  .summary = "the low-discrepancy sequence"},
    [FORM] = RFB_FOURIER_FORM_PARAM,
    {NULL},
};

static rfb_description describe(const rfb_problem *problem)
{
    return rfb_quasi_describe(problem, rfb_choice_setting(problem, FORM), RFB_UNBIASED | RFB_NESTED);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    rfb_sequence_kind kind = rfb_choice_setting(problem, SEQUENCE);
    rfb_quasi_draw draw;
    rfb_status status = rfb_quasi_draw_new(problem, context, kind, rfb_projection_count(problem, form), &draw, error);
    if (status != RFB_OK)
        return status;
    return rfb_dense_fit(problem, context, form, rfb_as_view(rfb_quasi_draw_mix(&draw)), map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    return rfb_quasi_cost(problem, rfb_choice_setting(problem, FORM));
}

const rfb_variant qmc_variant = {
    .name = "qmc",
    .summary = "Features at scrambled low-discrepancy frequencies",
    .citation = "Yang, Sindhwani, Avron and Mahoney (2014), Quasi-Monte Carlo feature maps for shift-invariant kernels",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_dense_transform,
    .cost = cost,
};
