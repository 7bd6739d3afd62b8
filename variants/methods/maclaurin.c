/* Random Maclaurin features (Kar and Karnick, 2012), for k = the sum of a_j (x.y)^j.
 * Each column draws j with a probability in proportion to a_j, and is sqrt(sum of a / D) times the product of j
 * projections on random signs. O(degree dD) memory, and O(degree dD) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>
#include <stdlib.h>

/* The polynomial's coefficients make j binomial: each of `degree` factors is a projection with this chance. */
static double projection_chance(const rfb_kernel *kernel)
{
    return 1 / (1 + rfb_kernel_offset(kernel));
}

static size_t most_projections(const rfb_problem *problem)
{
    return rfb_kernel_degree(problem->kernel) * problem->width;
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_POLYNOMIAL))
        return rfb_decline("products of projections need the polynomial kernel");
    if (most_projections(problem) > RFB_MAX_COLUMNS)
        return rfb_decline("the degree times D must be at most %d", RFB_MAX_COLUMNS);
    rfb_description description = {.traits = RFB_UNBIASED | RFB_NESTED | RFB_AVERAGED,
                                   .map_bytes = most_projections(problem) * sizeof(uint32_t)};
    rfb_projection_describe(problem, most_projections(problem), &description);
    return description;
}

/* Fills `owners` with each projection's column, in rising order, and returns their number. */
static size_t draw_owners(const rfb_problem *problem, rfb_rng rng, uint32_t *owners)
{
    size_t count = 0;
    for (uint32_t column = 0; column < problem->width; column++)
        for (unsigned factor = 0; factor < rfb_kernel_degree(problem->kernel); factor++)
            if (rfb_rng_uniform(&rng) < projection_chance(problem->kernel))
                owners[count++] = column;
    return count;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    size_t bytes = most_projections(problem) * sizeof(uint32_t);
    uint32_t *owners = malloc(bytes);
    if (!owners)
        return rfb_out_of_memory(error);
    rfb_map_set_handle(map, owners, bytes, free);
    size_t count = draw_owners(problem, rfb_stream(context, "degrees"), owners);
    if (count == 0)
        return RFB_OK;

    rfb_matrix signs = rfb_scratch_matrix(context, count, problem->dim);
    if (!signs.data)
        return rfb_out_of_memory(error);
    rfb_matrix in_one_row = rfb_matrix_of(signs.data, 1, count * problem->dim, RFB_FLOAT64);
    rfb_draw_signs(rfb_stream(context, "signs"), 1 / problem->kernel->sigma, in_one_row, 0);
    return rfb_projection_fit(problem, rfb_as_view(signs), map, error);
}

typedef struct {
    const uint32_t *owners;
    size_t count;
    double amplitude;
    rfb_matrix z;
} destination;

/* Tiles come in the order of their projections, so each starts the columns that no earlier one has reached. */
static void multiply_in(const void *state, size_t row, size_t first, rfb_matrix tile)
{
    const destination *to = state;
    size_t last = first + tile.cols - 1, begin = first == 0 ? 0 : to->owners[first - 1] + 1;
    size_t end = last == to->count - 1 ? to->z.cols : to->owners[last] + 1;
    for (size_t i = 0; i < tile.rows; i++) {
        rfb_fill(rfb_matrix_block(to->z, row + i, begin, 1, end - begin), to->amplitude);
        rfb_scatter_multiply(rfb_view_block(rfb_as_view(tile), i, 0, 1, tile.cols), to->owners + first,
                             rfb_matrix_block(to->z, row + i, 0, 1, to->z.cols));
    }
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    const rfb_kernel *kernel = rfb_map_problem(map)->kernel;
    double amplitude = pow(1 + rfb_kernel_offset(kernel), rfb_kernel_degree(kernel) / 2.0) / sqrt((double)z.cols);
    destination to = {rfb_map_handle(map), rfb_map_array(map, "frequencies").cols, amplitude, z};
    if (to.count == 0)
        rfb_fill(z, amplitude);
    else
        rfb_projection_apply(map, x, multiply_in, &to, scratch);
}

static rfb_cost cost(const rfb_problem *problem)
{
    /* A sign is a small part of a draw, and a scattered product takes about half as long as a cosine. */
    double most = (double)most_projections(problem), count = most * projection_chance(problem->kernel);
    double dim = (double)problem->dim, products = count + (double)problem->width / 2;
    return (rfb_cost){.fit = (most + 0.2 * count * dim) * RFB_COST_DRAW,
                      .per_row = rfb_cost_in(problem->precision, 2.5 * count * dim) + products * RFB_COST_FEATURE / 2};
}

const rfb_variant maclaurin_variant = {
    .name = "maclaurin",
    .summary = "Products of a random number of projections on random signs, for the polynomial kernel",
    .citation = "Kar and Karnick (2012), Random feature maps for dot product kernels",
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
};
