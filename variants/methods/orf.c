/* Orthogonal random features (Yu, Suresh, Choromanski, Holtmann-Rice and Kumar, 2016).
 * Each run of d frequencies has orthonormal directions, and each frequency its own radius from the kernel's radial
 * law. Coupled norms follow Reid et al. (2025). O(dD min(d, D)) time to fit, O(dD) memory, and O(dD) time a row. */
#include "steps/fourier.h"
#include "steps/orthogonal.h"

#include <rffbench/theory.h>

enum { NORMS, FORM };

static const char *const norm_names[] = {
    [ORTHOGONAL_INDEPENDENT] = "independent", [ORTHOGONAL_FIXED] = "fixed", [ORTHOGONAL_COUPLED] = "coupled", NULL};

static const rfb_param params[] = {
    [NORMS] = {"norms", RFB_PARAM_CHOICE, "independent", .choices = norm_names,
               .summary = "radii drawn one by one, all equal (biased), or in pairs at opposite quantiles"},
    [FORM] = FOURIER_FORM_PARAM,
    {NULL},
};

static rfb_description describe(const rfb_problem *problem)
{
    bool fixed = (orthogonal_norms)problem->settings.values[NORMS] == ORTHOGONAL_FIXED;
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_RADIAL))
        return rfb_decline("orthogonal directions need a radial kernel, and would be biased on this one");
    if (fixed && !rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("fixed norms need a kernel whose frequencies are normal, such as the Gaussian");

    rfb_fourier_form form = (rfb_fourier_form)problem->settings.values[FORM];
    rfb_description description = rfb_fourier_describe(problem, form, RFB_NESTED | (fixed ? 0 : RFB_UNBIASED));
    description.fit_bytes += orthogonal_bytes(problem->dim);
    return description;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_fourier_form form = (rfb_fourier_form)problem->settings.values[FORM];
    rfb_matrix frequencies = rfb_scratch_matrix(context, rfb_frequency_count(form, problem->width), problem->dim);
    if (!frequencies.data)
        return rfb_out_of_memory(error);

    orthogonal_norms norms = (orthogonal_norms)problem->settings.values[NORMS];
    rfb_status status = orthogonal_draw(problem->kernel, context, norms, frequencies, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, form, rfb_as_view(frequencies), NULL, map, error);
}

static bool theory(const rfb_problem *problem, rfb_theory *formulas)
{
    return (orthogonal_norms)problem->settings.values[NORMS] == ORTHOGONAL_INDEPENDENT &&
           rfb_orthogonal_theory(problem, (rfb_fourier_form)problem->settings.values[FORM], formulas);
}

const rfb_variant orf_variant = {
    .name = "orf",
    .summary = "Fourier features whose directions are orthogonal in blocks of d",
    .citation = "Yu, Suresh, Choromanski, Holtmann-Rice and Kumar (2016), Orthogonal random features",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
    .theory = theory,
};
