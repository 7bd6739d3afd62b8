/* The one list of built-in variants. */
#include <rffbench/variant.h>

#include <string.h>

extern const rfb_variant rff_offset_variant, rff_paired_variant, orf_variant, sorf_variant, fastfood_variant,
    qmc_variant, leverage_variant, nystrom_variant, positive_variant, circulant_variant, adaptive_variant;

static const rfb_variant *const variants[] = {
    &rff_offset_variant, &rff_paired_variant, &orf_variant,      &sorf_variant,      &fastfood_variant, &qmc_variant,
    &leverage_variant,   &nystrom_variant,    &positive_variant, &circulant_variant, &adaptive_variant,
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
