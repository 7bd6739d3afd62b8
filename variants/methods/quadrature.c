/* Stochastic spherical-radial quadrature (Munkhoeva, Kapushev, Burnaev and Oseledets, 2018).
 * A block turns a regular simplex at random, draws rho from chi(d + 2), and takes j of the d + 1 unit vertices v:
 *     k(x - y) ~ (1 - d / rho^2) + d / (j rho^2) sum cos(rho v.(x - y) / sigma).
 * That is unbiased for any j. The blocks' constants, whose sum may be negative, share the frequency 0.
 * O(dD min(d, D)) time to fit, O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

#include <cblas.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SPECTRAL | RFB_KERNEL_NORMAL_LAW))
        return rfb_decline(
            "the quadrature rule needs Fourier frequencies that are normal, as the Gaussian kernel's are");
    rfb_description description = rfb_fourier_describe(problem, RFB_FORM_PAIRED, RFB_UNBIASED);
    size_t count = rfb_frequency_count(RFB_FORM_PAIRED, problem->width);
    description.map_bytes += problem->width * rfb_element_size(problem->precision);
    description.fit_bytes += rfb_orthogonal_bytes(problem->dim) + count * (problem->dim + 1) * sizeof(double);
    return description;
}

/* Fills `vertices` with the leading vertices of a regular simplex, times `scale`, in the basis of the orthogonal rows
 * of `axes` from `first` on. Vertex i needs only the axes up to i, so the last row can hold what the later ones share.
 */
static void place_simplex(rfb_view axes, size_t first, double scale, rfb_matrix vertices)
{
    int dim = (int)axes.cols;
    double *shared = rfb_matrix_row(vertices, vertices.rows - 1);
    for (size_t i = 0; i < MIN(vertices.rows, axes.cols); i++) {
        const double *axis = rfb_view_row(axes, first + i);
        double *vertex = rfb_matrix_row(vertices, i), left = dim - (double)i;
        double along = scale * sqrt((dim + 1) * left / (dim * (left + 1)));
        if (vertex != shared) {
            memcpy(vertex, shared, axes.cols * sizeof *vertex);
            cblas_daxpy(dim, -along / left, axis, 1, shared, 1);
        }
        cblas_daxpy(dim, along, axis, 1, vertex, 1);
    }
}

/* Fills the zeroed `frequencies`, and each one's share of the estimate. A block counts by its number of vertices. */
static rfb_status draw_blocks(const rfb_problem *problem, rfb_context *context, rfb_matrix frequencies, double *shares,
                              rfb_error *error)
{
    size_t dim = problem->dim, count = frequencies.rows;
    rfb_matrix axes = rfb_scratch_matrix(context, count - count / (dim + 1), dim);
    if (!axes.data)
        return rfb_out_of_memory(error);
    /* Each axis has the length sqrt(d) / sigma. */
    rfb_status status = rfb_orthogonal_draw(problem->kernel, context, RFB_NORMS_FIXED, axes, error);
    rfb_rng radii = rfb_stream(context, "block radii");
    for (size_t first = 0, block = 0; status == RFB_OK && first < count; first += dim + 1, block++) {
        double stretch = rfb_rng_chi_squared(&radii, (double)dim + 2) / (double)dim; /* rho^2 / d */
        size_t taken = MIN(dim + 1, count - first);
        place_simplex(rfb_as_view(axes), block * dim, sqrt(stretch),
                      rfb_matrix_block(frequencies, first, 0, taken, dim));
        for (size_t j = first; j < first + taken; j++)
            shares[j] = 1 / (stretch * (double)count);
    }
    return status;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    size_t pairs = rfb_frequency_count(RFB_FORM_PAIRED, problem->width) - 1;
    rfb_matrix frequencies = rfb_scratch_matrix(context, pairs + 1, problem->dim), signs = rfb_map_add_signs(map);
    double *weights = rfb_scratch(context, pairs + 1, sizeof *weights);
    if (!frequencies.data || !signs.data || !weights)
        return rfb_out_of_memory(error);
    if (pairs == 0) {
        /* There is no room for both the constant and a pair, so this is one ordinary frequency. */
        rfb_rng rng = rfb_stream(context, "frequencies");
        rfb_kernel_draw(problem->kernel, &rng, frequencies);
        return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(frequencies), NULL, map, error);
    }

    rfb_status status =
        draw_blocks(problem, context, rfb_matrix_block(frequencies, 0, 0, pairs, problem->dim), weights, error);
    if (status != RFB_OK)
        return status;
    /* The last frequency stays 0, so its pair of columns holds the constant. Its lone cosine at an odd D needs no
     * phase. */
    double constant = 1 - cblas_dasum((int)pairs, weights, 1);
    weights[pairs] = fabs(constant);
    for (size_t j = 2 * pairs; constant < 0 && j < problem->width; j++)
        rfb_set(signs, 0, j, -1);
    cblas_dscal((int)pairs + 1, (double)problem->width / 2, weights, 1);
    rfb_rng phases = rfb_stream(context, "phases");
    status = rfb_projection_fit(problem, rfb_as_view(frequencies), map, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit_columns(problem, RFB_FORM_PAIRED, weights, problem->width % 2 ? NULL : &phases, map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    rfb_cost total = rfb_fourier_cost(problem, RFB_FORM_PAIRED);
    total.fit += rfb_orthogonal_cost(rfb_frequency_count(RFB_FORM_PAIRED, problem->width), problem->dim);
    return total;
}

const rfb_variant quadrature_variant = {
    .name = "quadrature",
    .summary = "Signed Fourier features from a random spherical-radial quadrature rule",
    .citation = "Munkhoeva, Kapushev, Burnaev and Oseledets (2018), Quadrature-based features for kernel approximation",
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
    .cost = cost,
};
