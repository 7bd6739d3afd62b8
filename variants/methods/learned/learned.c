/* Learned Fourier features: paired features whose frequencies are fitted to the targets, as in sparse spectrum
 * regression (Lazaro-Gredilla et al., 2010). They start from the kernel's law, but do not approximate the kernel.
 * docs/learned.md explains each part. O(dD) memory, and O(dD) time per row. */
#include "methods/learned/learned.h"

#include <sys/param.h>

enum { STEPS };
enum { USUAL_STEPS = 600 };

static const rfb_param params[] = {
    [STEPS] = {"steps", RFB_PARAM_INTEGER, NULL, 0, 1e6,
               .summary =
                   "the most batches that move the frequencies; by default 600, or one per row if that is fewer"},
    {NULL},
};

static size_t step_count(const rfb_problem *problem)
{
    return rfb_is_set(problem, STEPS) ? rfb_count_setting(problem, STEPS) : MIN(USUAL_STEPS, problem->targets.rows);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return rfb_decline("fitting frequencies needs a shift-invariant kernel");
    if (problem->targets.rows == 0 || problem->targets.cols == 0)
        return rfb_decline("learning frequencies needs training rows with targets");
    rfb_description description = rfb_fourier_describe(problem, RFB_FORM_PAIRED, RFB_USES_DATA | RFB_USES_TARGETS);
    description.fit_bytes += learning_bytes(problem);
    return description;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix frequencies =
        rfb_scratch_matrix(context, rfb_frequency_count(RFB_FORM_PAIRED, problem->width), problem->dim);
    if (!frequencies.data)
        return rfb_out_of_memory(error);
    rfb_rng rng = rfb_stream(context, "frequencies");
    rfb_kernel_draw(problem->kernel, &rng, frequencies);
    rfb_status status = learning_run(problem, context, step_count(problem), frequencies, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(frequencies), NULL, map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    rfb_cost total = rfb_fourier_cost(problem, RFB_FORM_PAIRED);
    total.fit += learning_cost(problem, step_count(problem));
    return total;
}

const rfb_variant learned_variant = {
    .name = "learned",
    .summary = "Fourier features whose frequencies are fitted to the targets; it does not approximate the kernel",
    .citation = "After Lazaro-Gredilla et al. (2010), Sparse spectrum Gaussian process regression; see docs/learned.md",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
    .cost = cost,
    .learns_kernel = true,
};
