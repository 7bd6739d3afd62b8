/* Random subsets of the training rows, for variants that adapt to the data. */
#include <rffbench/sampling.h>

size_t *rfb_sample_indices(rfb_context *context, size_t total, size_t take)
{
    size_t *indices = rfb_scratch(context, total, sizeof *indices);
    if (!indices)
        return NULL;
    for (size_t i = 0; i < total; i++)
        indices[i] = i;
    rfb_rng rng = rfb_stream(context, "rows");
    rfb_rng_shuffle(&rng, indices, total, take);
    return indices;
}

rfb_urn rfb_urn_new(rfb_context *context, size_t count)
{
    return (rfb_urn){count, rfb_scratch(context, 2 * count, sizeof(double))};
}

void rfb_urn_set(const rfb_urn *balls, size_t index, double weight)
{
    size_t node = balls->count + index;
    balls->sums[node] = weight;
    /* Summing afresh, not adding the change, keeps the sums accurate when weights fall by many orders. */
    for (node /= 2; node > 0; node /= 2)
        balls->sums[node] = balls->sums[2 * node] + balls->sums[2 * node + 1];
}

size_t rfb_urn_draw(const rfb_urn *balls, rfb_rng *rng)
{
    double place = rfb_rng_uniform(rng) * rfb_urn_total(balls);
    size_t node = 1;
    while (node < balls->count) {
        node *= 2;
        if (place >= balls->sums[node] && balls->sums[node + 1] > 0)
            place -= balls->sums[node++];
    }
    return node - balls->count;
}
