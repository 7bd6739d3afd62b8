/* Quasi-Monte Carlo features (Yang, Sindhwani, Avron and Mahoney, 2014).
 * Each frequency is the kernel's quantile function at one point of a Sobol or Halton sequence. Owen's scramble makes
 * every point uniform, so the map is unbiased. O(dD) memory, and O(dD) time a row. */
#include "steps/fourier.h"
#include "steps/quasi_random.h"

enum { SEQUENCE, FORM };

static const rfb_param params[] = {
    [SEQUENCE] = {"sequence", RFB_PARAM_CHOICE, "sobol", .choices = sequence_names,
                  .summary = "the low-discrepancy sequence"},
    [FORM] = FOURIER_FORM_PARAM,
    {NULL},
};

static rfb_description describe(const rfb_problem *problem)
{
    return quasi_describe(problem, (rfb_fourier_form)problem->settings.values[FORM], RFB_UNBIASED | RFB_NESTED);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_fourier_form form = (rfb_fourier_form)problem->settings.values[FORM];
    sequence_kind kind = (sequence_kind)problem->settings.values[SEQUENCE];
    quasi_draw draw;
    rfb_status status = quasi_draw_new(problem, context, kind, rfb_frequency_count(form, problem->width), &draw, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, form, rfb_as_view(quasi_draw_mix(&draw)), NULL, map, error);
}

const rfb_variant qmc_variant = {
    .name = "qmc",
    .summary = "Fourier features at scrambled low-discrepancy frequencies",
    .citation = "Yang, Sindhwani, Avron and Mahoney (2014), Quasi-Monte Carlo feature maps for shift-invariant kernels",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
};
