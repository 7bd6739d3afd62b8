/* Plain random features for the arc-cosine kernels (Cho and Saul, 2009): z(x) = sqrt(2/D) [w.x > 0] (w.x)^order, for D
 * independent normal w. O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_RECTIFIED))
        return rfb_decline("rectified features need the arccos kernel; this kernel's plain variant is %s",
                           rfb_plain_variant(problem->kernel->type)->name);
    return rfb_dense_describe(problem, RFB_FORM_OFFSET, RFB_UNBIASED | RFB_NESTED);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix w = rfb_scratch_matrix(context, problem->width, problem->dim);
    if (!w.data)
        return rfb_out_of_memory(error);
    rfb_rng rng = rfb_stream(context, "weights");
    rfb_kernel_draw(problem->kernel, &rng, w);
    return rfb_dense_fit(problem, context, RFB_FORM_OFFSET, rfb_as_view(w), map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    return rfb_dense_cost(problem, RFB_FORM_OFFSET);
}

static bool theory(const rfb_problem *problem, rfb_theory *formulas)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_RECTIFIED))
        return false;
    formulas->weights[RFB_TERM_RECTIFIED] = 1 / (double)problem->width;
    return true;
}

const rfb_variant iid_variant = {
    .name = "iid",
    .summary = "Rectified units with independent normal weights, for the arccos kernel",
    .citation = "Cho and Saul (2009), Kernel methods for deep learning",
    .describe = describe,
    .fit = fit,
    .transform = rfb_dense_transform,
    .cost = cost,
    .theory = theory,
};
