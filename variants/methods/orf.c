/* Orthogonal random features (Yu, Suresh, Choromanski, Holtmann-Rice and Kumar, 2016).
 * Each run of d frequencies has orthonormal directions, and each frequency its own radius from the kernel's radial
 * law. Coupled norms follow Reid et al. (2025). O(dD min(d, D)) time to fit, O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

enum { NORMS, FORM };

static const char *const norm_names[] = {
    [RFB_NORMS_INDEPENDENT] = "independent", [RFB_NORMS_FIXED] = "fixed", [RFB_NORMS_COUPLED] = "coupled", NULL};

static const rfb_param params[] = {
    [NORMS] = {"norms", RFB_PARAM_CHOICE, "independent", .choices = norm_names,
               .summary = "radii drawn one by one, all equal (biased), or in pairs at opposite quantiles"},
    [FORM] = RFB_FOURIER_FORM_PARAM,
    {NULL},
};

static rfb_description describe(const rfb_problem *problem)
{
    bool fixed = rfb_choice_setting(problem, NORMS) == RFB_NORMS_FIXED;
    if (!rfb_kernel_law_is(problem->kernel, RFB_KERNEL_RADIAL))
        return rfb_decline("orthogonal directions need a radial kernel, and would be biased on this one");
    if (fixed && !rfb_kernel_law_is(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("fixed norms need a kernel whose frequencies are normal, such as the Gaussian");

    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    bool biased = fixed && !rfb_kernel_has(problem->kernel, RFB_KERNEL_RECTIFIED);
    rfb_description description = rfb_dense_describe(problem, form, RFB_NESTED | (biased ? 0 : RFB_UNBIASED));
    description.fit_bytes += rfb_orthogonal_bytes(problem->dim);
    return description;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    rfb_matrix frequencies = rfb_scratch_matrix(context, rfb_projection_count(problem, form), problem->dim);
    if (!frequencies.data)
        return rfb_out_of_memory(error);

    rfb_orthogonal_norms norms = rfb_choice_setting(problem, NORMS);
    rfb_status status = rfb_orthogonal_draw(problem->kernel, context, norms, frequencies, error);
    if (status != RFB_OK)
        return status;
    return rfb_dense_fit(problem, context, form, rfb_as_view(frequencies), map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    size_t count = rfb_projection_count(problem, form);
    rfb_cost total = rfb_dense_cost(problem, form);
    total.fit += rfb_orthogonal_cost(count, problem->dim);
    /* A quantile of the radius is found by Newton's method. */
    if (rfb_choice_setting(problem, NORMS) == RFB_NORMS_COUPLED)
        total.fit += 40.0 * RFB_COST_DRAW * (double)count;
    return total;
}

static bool theory(const rfb_problem *problem, rfb_theory *formulas)
{
    return rfb_choice_setting(problem, NORMS) == RFB_NORMS_INDEPENDENT &&
           rfb_orthogonal_theory(problem, rfb_choice_setting(problem, FORM), formulas);
}

const rfb_variant orf_variant = {
    .name = "orf",
    .summary = "Features whose directions are orthogonal in blocks of d",
    .citation = "Yu, Suresh, Choromanski, Holtmann-Rice and Kumar (2016), Orthogonal random features",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_dense_transform,
    .cost = cost,
    .theory = theory,
};
