/* Random binning features (Rahimi and Recht, 2007).
 * A grid has, in each coordinate, a pitch from Gamma(2, sigma) and a uniform shift. Two rows then share a bin with the
 * probability that the Laplacian kernel gives. Each grid hashes its bins to a sign and to one of its own columns, and
 * the signs keep that unbiased. O(d grids) memory, and O(d grids + D) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { GRIDS };
enum { BAND_ROWS = 32 }; /* rows of z that are cleared and then filled while they are in cache */

static const rfb_param params[] = {
    [GRIDS] = {"grids", RFB_PARAM_INTEGER, NULL, 1, 1 << 24,
               .summary =
                   "how many grids share the D columns; the default is D, and fewer are faster but less accurate"},
    {NULL},
};

static size_t grid_count(const rfb_problem *problem)
{
    return rfb_is_set(problem, GRIDS) ? rfb_count_setting(problem, GRIDS) : problem->width;
}

static size_t hash_bytes(const rfb_problem *problem)
{
    return sizeof(rfb_grids) + (problem->dim + 3 * grid_count(problem)) * sizeof(uint32_t);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_BINNED))
        return rfb_decline("random grids need the laplacian kernel");
    size_t values = 2 * problem->dim * (grid_count(problem) + 2 * RFB_GRID_GROUP);
    unsigned nesting = rfb_is_set(problem, GRIDS) ? 0 : RFB_NESTED | RFB_AVERAGED;
    return (rfb_description){.traits = RFB_UNBIASED | RFB_SHIFT_INVARIANT | nesting,
                             .map_bytes = values * rfb_element_size(problem->precision) + hash_bytes(problem)};
}

/* A Gamma(2) pitch is the sum of two exponential draws. */
static void draw_grids(rfb_rng rng, double sigma, size_t count, rfb_matrix scales, rfb_matrix shifts)
{
    for (size_t g = 0; g < count; g++)
        for (size_t k = 0; k < scales.rows; k++) {
            double first = rfb_rng_uniform(&rng), second = rfb_rng_uniform(&rng);
            rfb_set(scales, k, g, -1 / (sigma * log(first * second)));
            rfb_set(shifts, k, g, rfb_rng_uniform(&rng) - 0.5);
        }
}

/* With more grids than columns, neighbours share one. */
static void draw_hashes(const rfb_problem *problem, rfb_rng rng, uint32_t *multipliers, rfb_grids *grids)
{
    size_t count = grids->count;
    uint32_t *keys = multipliers + problem->dim, *starts = keys + count, *widths = starts + count;
    for (size_t k = 0; k < problem->dim; k++)
        multipliers[k] = (uint32_t)rfb_rng_bits(&rng) | 1;
    for (size_t g = 0; g < count; g++) {
        keys[g] = (uint32_t)rfb_rng_bits(&rng);
        starts[g] = (uint32_t)(g * problem->width / count);
        widths[g] = (uint32_t)MAX((g + 1) * problem->width / count - starts[g], 1);
    }
    grids->multipliers = multipliers;
    grids->keys = keys;
    grids->starts = starts;
    grids->widths = widths;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    size_t count = grid_count(problem), padded = roundup(count, RFB_GRID_GROUP);
    rfb_matrix scales = rfb_map_add_array(map, "scales", problem->dim, padded, problem->precision);
    rfb_matrix shifts = rfb_map_add_array(map, "shifts", problem->dim, padded, problem->precision);
    rfb_grids *grids = scales.data && shifts.data ? malloc(hash_bytes(problem)) : NULL;
    if (!grids)
        return rfb_out_of_memory(error);
    rfb_map_set_handle(map, grids, hash_bytes(problem), free);

    *grids = (rfb_grids){count, rfb_as_view(scales), rfb_as_view(shifts)};
    draw_grids(rfb_stream(context, "grids"), problem->kernel->sigma, count, scales, shifts);
    draw_hashes(problem, rfb_stream(context, "hashes"), (uint32_t *)(grids + 1), grids);
    return rfb_check_frequencies(grids->scales, error);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    (void)scratch;
    for (size_t first = 0; first < x.rows; first += BAND_ROWS) {
        rfb_matrix band = rfb_matrix_block(z, first, 0, MIN(BAND_ROWS, x.rows - first), z.cols);
        rfb_fill(band, 0);
        rfb_add_bins(rfb_map_handle(map), rfb_view_block(x, first, 0, band.rows, x.cols), band);
    }
}

static rfb_cost cost(const rfb_problem *problem)
{
    /* A coordinate takes five vector instructions where a product takes one, and a hash as long as a cosine. */
    double count = (double)grid_count(problem), dim = (double)problem->dim;
    double vectorised = 10 * count * dim + (double)problem->width * RFB_COST_FEATURE / 4;
    return (rfb_cost){.fit = 2 * count * (dim + 1) * RFB_COST_DRAW,
                      .per_row = rfb_cost_in(problem->precision, vectorised) + count * RFB_COST_FEATURE};
}

const rfb_variant binning_variant = {
    .name = "binning",
    .summary = "The hashed bins of random grids, for the laplacian kernel",
    .citation = "Rahimi and Recht (2007), Random features for large-scale kernel machines",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
};
