/* Positive random features, FAVOR+ (Choromanski et al., 2021).
 * With x in units of sigma and normal w, z(x) = exp(w.x - |x|^2) / sqrt(D) estimates the Gaussian kernel, and the
 * kernel's envelope makes that the softmax's. The variance grows with |x + y|, so rows are centred where the kernel
 * allows it. O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

#include <math.h>
#include <sys/param.h>

enum { ORTHOGONAL };
enum { ALIGNMENT = 64 }; /* of scratch memory */

static const rfb_param params[] = {
    [ORTHOGONAL] = {"orthogonal", RFB_PARAM_BOOLEAN, "true", .summary = "directions are orthogonal in blocks of d"},
    {NULL},
};

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return rfb_decline("positive features need normal frequencies, as the Gaussian and softmax kernels have");
    rfb_description description = {
        .traits = RFB_UNBIASED | RFB_NESTED | RFB_AVERAGED |
                  (rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT) ? RFB_SHIFT_INVARIANT : 0),
        .fit_bytes = rfb_orthogonal_bytes(problem->dim),
        .scratch_bytes = ALIGNMENT,
        .scratch_bytes_per_row = sizeof(double),
    };
    rfb_projection_describe(problem, problem->width, &description);
    return description;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix frequencies = rfb_scratch_matrix(context, problem->width, problem->dim);
    if (!frequencies.data)
        return rfb_out_of_memory(error);
    rfb_status status = RFB_OK;
    if (rfb_flag_setting(problem, ORTHOGONAL)) {
        status = rfb_orthogonal_draw(problem->kernel, context, RFB_NORMS_INDEPENDENT, frequencies, error);
    } else {
        rfb_rng rng = rfb_stream(context, "frequencies");
        rfb_kernel_draw(problem->kernel, &rng, frequencies);
    }
    return status == RFB_OK ? rfb_projection_fit(problem, rfb_as_view(frequencies), map, error) : status;
}

typedef struct {
    const double *log_factors;
    rfb_matrix z;
} destination;

/* A row's factor goes inside the exponential, since apart they would overflow and underflow. */
static void write_features(const void *state, size_t row, size_t first, rfb_matrix tile)
{
    const destination *to = state;
    for (size_t i = 0; i < tile.rows; i++)
        rfb_exp_affine(rfb_matrix_block(tile, i, 0, 1, tile.cols), 1, to->log_factors[row + i]);
    rfb_copy_scaled(rfb_as_view(tile), 1, rfb_matrix_block(to->z, row, first, tile.rows, tile.cols));
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    const rfb_kernel *kernel = rfb_map_problem(map)->kernel;
    double *log_factors = scratch, log_scale = -0.5 * log((double)z.cols);
    for (size_t i = 0; i < x.rows; i++) {
        double square = rfb_squared_norm(x, i);
        log_factors[i] = log_scale + rfb_kernel_log_envelope(kernel, square) - square / (kernel->sigma * kernel->sigma);
    }
    void *rest = (char *)scratch + roundup(x.rows * sizeof *log_factors, ALIGNMENT);
    rfb_projection_apply(map, x, write_features, &(destination){log_factors, z}, rest);
}

static rfb_cost cost(const rfb_problem *problem)
{
    rfb_cost total = rfb_fourier_cost(problem, RFB_FORM_OFFSET);
    if (rfb_flag_setting(problem, ORTHOGONAL))
        total.fit += rfb_orthogonal_cost(problem->width, problem->dim);
    return total;
}

static bool theory(const rfb_problem *problem, rfb_theory *formulas)
{
    if (rfb_flag_setting(problem, ORTHOGONAL) || !rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return false;
    formulas->weights[RFB_TERM_POSITIVE] = 1 / (double)problem->width;
    return true;
}

const rfb_variant positive_variant = {
    .name = "positive",
    .summary = "FAVOR+: exponential features, which never estimate a negative value; best for rows close together",
    .citation = "Choromanski et al. (2021), Rethinking attention with Performers",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .cost = cost,
    .theory = theory,
    .heavy_tailed = true,
};
