/* TensorSketch (Pham and Pagh, 2013).
 * The circular convolution of `degree` independent count sketches of [x / sigma, sqrt(offset)] is a count sketch of
 * that row's tensor power. O(degree d + D) memory, and O(degree (d + D log D)) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>
#include <stdlib.h>

typedef struct {
    rfb_convolver *convolver; /* NULL where the products are summed directly */
    uint32_t columns[];       /* where each sketch sends each of the d + 1 coordinates */
} sketches;

static size_t hashed_count(const rfb_problem *problem)
{
    return rfb_kernel_degree(problem->kernel) * (problem->dim + 1);
}

static double products_cost(const rfb_problem *problem)
{
    double count = (double)problem->dim + 1;
    return count * count * RFB_COST_FEATURE / 2;
}

/* A sketch of a short row is sparse, and two such convolve faster without the FFT. */
static bool is_direct(const rfb_problem *problem)
{
    return rfb_kernel_degree(problem->kernel) == 2 && products_cost(problem) < rfb_convolver_cost(problem->width, 2);
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_POLYNOMIAL))
        return rfb_decline("sketches of a tensor power need the polynomial kernel");
    size_t room = rfb_convolver_bytes(problem->width, problem->precision);
    return (rfb_description){
        .traits = RFB_UNBIASED,
        .map_bytes = hashed_count(problem) * (sizeof(uint32_t) + rfb_element_size(problem->precision)) + room,
        .fit_bytes = room,
        .scratch_bytes = is_direct(problem) ? hashed_count(problem) * sizeof(double) : room,
    };
}

static void release(void *handle)
{
    rfb_convolver_free(((sketches *)handle)->convolver);
    free(handle);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    size_t degree = rfb_kernel_degree(problem->kernel), bytes = hashed_count(problem) * sizeof(uint32_t);
    rfb_matrix weights = rfb_map_add_array(map, "weights", degree, problem->dim + 1, problem->precision);
    sketches *hashes = weights.data ? malloc(sizeof *hashes + bytes) : NULL;
    if (!hashes)
        return rfb_out_of_memory(error);
    hashes->convolver = is_direct(problem) ? NULL : rfb_convolver_new(problem->width, problem->precision);
    bytes += hashes->convolver ? problem->width * rfb_element_size(problem->precision) : 0;
    rfb_map_set_handle(map, hashes, bytes, release);
    if (!hashes->convolver && !is_direct(problem))
        return rfb_out_of_memory(error);

    rfb_rng signs = rfb_stream(context, "signs"), columns = rfb_stream(context, "columns");
    for (size_t k = 0; k < degree; k++)
        for (size_t j = 0; j < weights.cols; j++) {
            double magnitude = j < problem->dim ? 1 / problem->kernel->sigma : sqrt(rfb_kernel_offset(problem->kernel));
            rfb_set(weights, k, j, rfb_rng_bits(&signs) & 1 ? magnitude : -magnitude);
            hashes->columns[k * weights.cols + j] = (uint32_t)rfb_rng_below(&columns, problem->width);
        }
    return rfb_check_frequencies(rfb_as_view(weights), error);
}

typedef struct {
    const uint32_t *columns;
    rfb_view weights, row;
} sketched_row;

static void count_sketch(const void *state, size_t k, rfb_matrix out)
{
    const sketched_row *of = state;
    size_t dim = of->row.cols;
    const uint32_t *columns = of->columns + k * (dim + 1);
    rfb_set(out, 0, columns[dim], rfb_get(of->weights, k, dim));
    rfb_scatter_add(of->row, rfb_view_block(of->weights, k, 0, 1, dim).data, columns, out);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    const sketches *hashes = rfb_map_handle(map);
    sketched_row of = {hashes->columns, rfb_map_array(map, "weights")};
    if (!hashes->convolver) {
        rfb_sketch_products(x, of.weights, of.columns, z, scratch);
        return;
    }
    for (size_t i = 0; i < x.rows; i++) {
        of.row = rfb_view_block(x, i, 0, 1, x.cols);
        rfb_convolve(hashes->convolver, of.weights.rows, count_sketch, &of, rfb_matrix_block(z, i, 0, 1, z.cols),
                     scratch);
    }
}

static rfb_cost cost(const rfb_problem *problem)
{
    const double planning = 5e5;
    double hashed = (double)hashed_count(problem);
    if (is_direct(problem))
        return (rfb_cost){.fit = 2 * hashed * RFB_COST_DRAW,
                          .per_row = products_cost(problem) + (double)problem->width * RFB_COST_FEATURE / 4};
    double convolving = rfb_convolver_cost(problem->width, rfb_kernel_degree(problem->kernel));
    return (rfb_cost){.fit = planning + 2 * hashed * RFB_COST_DRAW,
                      .per_row = hashed * RFB_COST_FEATURE / 2 + rfb_cost_in(problem->precision, convolving)};
}

const rfb_variant tensorsketch_variant = {
    .name = "tensorsketch",
    .summary = "Count sketches convolved by the FFT, for the polynomial kernel",
    .citation = "Pham and Pagh (2013), Fast and scalable polynomial kernels via explicit feature maps",
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
};
