/* The one list of built-in variants, and the answers for a variant that lacks an optional hook. */
#include <rffbench/theory.h>

#include <math.h>
#include <string.h>

extern const rfb_variant rff_offset_variant, rff_paired_variant, orf_variant, sorf_variant, fastfood_variant,
    qmc_variant, leverage_variant, nystrom_variant, positive_variant, circulant_variant, adaptive_variant, iid_variant,
    maclaurin_variant, tensorsketch_variant, binning_variant, quadrature_variant, learned_variant;

static const rfb_variant *const variants[] = {
    &rff_offset_variant, &rff_paired_variant,   &orf_variant,      &sorf_variant,       &fastfood_variant, &qmc_variant,
    &leverage_variant,   &nystrom_variant,      &positive_variant, &circulant_variant,  &adaptive_variant, &iid_variant,
    &maclaurin_variant,  &tensorsketch_variant, &binning_variant,  &quadrature_variant, &learned_variant,
};

const rfb_variant *rfb_variant_at(size_t index)
{
    return index < sizeof variants / sizeof(const rfb_variant *) ? variants[index] : NULL;
}

const rfb_variant *rfb_variant_find(const char *name)
{
    for (size_t i = 0; name && rfb_variant_at(i); i++)
        if (strcmp(rfb_variant_at(i)->name, name) == 0)
            return rfb_variant_at(i);
    return NULL;
}

const rfb_variant *rfb_plain_variant(const rfb_kernel_type *type)
{
    if (type->traits & RFB_KERNEL_RECTIFIED)
        return &iid_variant;
    return type->traits & RFB_KERNEL_POLYNOMIAL ? &maclaurin_variant : &rff_paired_variant;
}

rfb_cost rfb_variant_cost(const rfb_variant *variant, const rfb_problem *problem)
{
    return variant->cost ? variant->cost(problem) : rfb_fourier_cost(problem, RFB_FORM_OFFSET);
}

bool rfb_theory_weights(const rfb_variant *variant, const rfb_problem *problem, double weights[RFB_TERM_COUNT])
{
    rfb_theory theory = {0};
    bool applies = variant->theory && variant->theory(problem, &theory);
    memcpy(weights, theory.weights, sizeof theory.weights);
    return applies;
}

double rfb_theory_uniform_bound(const rfb_variant *variant, const rfb_problem *problem, double diameter,
                                double cosine_variance)
{
    rfb_theory theory = {0};
    if (!variant->theory || !variant->theory(problem, &theory) || !theory.uniform_bound)
        return NAN;
    return theory.uniform_bound(problem, diameter, cosine_variance);
}
