/* Nystrom features (Williams and Seeger, 2001).
 * z(x) = L^-1 k(landmarks, x), where L L' = k(landmarks, landmarks) plus a jitter. L^-1 is triangular, so a prefix of
 * the landmarks gives a prefix of the features. O(dD + D^2) memory, and O(dD + D^2) time per row. */
#include "methods/nystrom/landmarks.h"

#include <math.h>
#include <sys/param.h>

rfb_status landmark_overflow(rfb_error *error)
{
    return rfb_fail(error, RFB_FAILED, "the kernel overflows on the training rows; scale them or raise sigma");
}

rfb_status landmark_diagonal(const rfb_problem *problem, rfb_context *context, double **diagonal, rfb_error *error)
{
    size_t total = problem->train.raw.rows;
    rfb_matrix row = rfb_scratch_matrix(context, 1, problem->dim);
    double *values = rfb_scratch(context, total, sizeof *values), trace = 0;
    if (!row.data || !values)
        return rfb_out_of_memory(error);

    bool all_one = rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT);
    for (size_t i = 0; i < total; i++) {
        if (!all_one)
            rfb_rows_read(&problem->train, i, row);
        values[i] = all_one ? 1 : rfb_kernel_value(problem->kernel, row.data, row.data, problem->dim);
        trace += values[i];
    }
    *diagonal = values;
    return isfinite(trace) ? RFB_OK : landmark_overflow(error);
}

/* The simplest landmarks are a uniform sample without replacement. */
static size_t uniform_bytes(size_t train_rows, size_t count, size_t dim)
{
    (void)count;
    (void)dim;
    return train_rows * sizeof(size_t);
}

static rfb_status uniform_choose(const rfb_problem *problem, rfb_context *context, rfb_matrix landmarks,
                                 rfb_error *error)
{
    const size_t *indices = rfb_sample_indices(context, problem->train.raw.rows, landmarks.rows);
    if (!indices)
        return rfb_out_of_memory(error);
    rfb_rows_gather(&problem->train, indices, landmarks);
    return RFB_OK;
}

static double uniform_cost(const rfb_problem *problem)
{
    return (double)problem->width * RFB_COST_DRAW + (double)problem->train.raw.rows * RFB_COST_FEATURE;
}

static const landmark_method uniform_landmarks = {true, uniform_bytes, uniform_choose, uniform_cost};

enum { LANDMARKS };
enum { BLOCK = 512 };

static const char *const method_names[] = {"uniform", "kmeans", "rls", "rpcholesky", NULL};
static const landmark_method *const methods[] = {&uniform_landmarks, &kmeans_landmarks, &rls_landmarks,
                                                 &rpcholesky_landmarks};

static const rfb_param params[] = {
    [LANDMARKS] = {"landmarks", RFB_PARAM_CHOICE, "uniform", .choices = method_names,
                   .summary = "a uniform sample, k-means centres, ridge leverage scores or randomly pivoted Cholesky"},
    {NULL},
};

static const landmark_method *method_of(const rfb_problem *problem)
{
    return methods[rfb_choice_setting(problem, LANDMARKS)];
}

static rfb_description describe(const rfb_problem *problem)
{
    size_t count = problem->width, dim = problem->dim, train_rows = problem->train.raw.rows;
    if (count > train_rows)
        return rfb_decline("D = %zu needs as many landmarks, but there are %zu training rows", count, train_rows);

    size_t values = count * (dim + count);
    return (rfb_description){
        .traits = RFB_USES_DATA | (method_of(problem)->nested ? RFB_NESTED : 0) |
                  (rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT) ? RFB_SHIFT_INVARIANT : 0),
        .map_bytes = values * rfb_element_size(problem->precision),
        .fit_bytes = values * sizeof(double) + rfb_kernel_scratch_bytes(count, count, dim) +
                     method_of(problem)->bytes(train_rows, count, dim),
        .scratch_bytes = rfb_kernel_scratch_bytes(BLOCK, count, dim),
    };
}

static rfb_status fit_mixing(const rfb_problem *problem, rfb_context *context, rfb_view landmarks, rfb_map *map,
                             rfb_error *error)
{
    size_t count = landmarks.rows;
    rfb_matrix mixing = rfb_map_add_array(map, RFB_MIXING_ARRAY, count, count, problem->precision);
    rfb_matrix gram = mixing.precision == RFB_FLOAT64 ? mixing : rfb_scratch_matrix(context, count, count);
    void *scratch = rfb_scratch(context, rfb_kernel_scratch_bytes(count, count, landmarks.cols), 1);
    if (!mixing.data || !gram.data || !scratch)
        return rfb_out_of_memory(error);

    rfb_kernel_matrix(problem->kernel, landmarks, landmarks, gram, scratch);
    if (!rfb_all_finite(rfb_as_view(gram)))
        return landmark_overflow(error);
    for (size_t i = 0; i < count; i++) {
        /* Where k(x, x) = 0 the whole column is 0, and any pivot serves. */
        double *diagonal = rfb_matrix_row(gram, i) + i;
        *diagonal = *diagonal > 0 ? *diagonal * (1 + landmark_jitter(problem->precision)) : 1;
    }
    if (!rfb_inverse_factor(gram))
        return rfb_fail(error, RFB_FAILED, "the landmarks' kernel matrix could not be factored");
    if (gram.data != mixing.data)
        rfb_copy_scaled(rfb_as_view(gram), 1, mixing);
    return RFB_OK;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_matrix landmarks = rfb_scratch_matrix(context, problem->width, problem->dim);
    rfb_matrix stored = rfb_map_add_array(map, "landmarks", problem->width, problem->dim, problem->precision);
    if (!landmarks.data || !stored.data)
        return rfb_out_of_memory(error);
    rfb_status status = method_of(problem)->choose(problem, context, landmarks, error);
    if (status != RFB_OK)
        return status;

    /* The factor must belong to the landmarks as they were rounded. */
    rfb_copy_scaled(rfb_as_view(landmarks), 1, stored);
    rfb_copy_scaled(rfb_as_view(stored), 1, landmarks);
    return fit_mixing(problem, context, rfb_as_view(landmarks), map, error);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    rfb_view landmarks = rfb_map_array(map, "landmarks");
    for (size_t first = 0; first < x.rows; first += BLOCK) {
        size_t rows = MIN(BLOCK, x.rows - first);
        rfb_kernel_matrix(rfb_map_problem(map)->kernel, rfb_view_block(x, first, 0, rows, x.cols), landmarks,
                          rfb_matrix_block(z, first, 0, rows, z.cols), scratch);
    }
}

static bool check_arrays(const rfb_map *map)
{
    const rfb_problem *problem = rfb_map_problem(map);
    return rfb_map_has_array(map, "landmarks", problem->width, problem->dim);
}

static rfb_cost cost(const rfb_problem *problem)
{
    double count = (double)problem->width, entry = rfb_kernel_cost(problem->kernel, problem->dim);
    return (rfb_cost){
        .fit = method_of(problem)->cost(problem) + count * count * (entry + 300 + count),
        .per_row = rfb_cost_in(problem->precision, count * (entry + count)),
        .mixing_per_row = rfb_cost_in(problem->precision, count * count),
    };
}

const rfb_variant nystrom_variant = {
    .name = "nystrom",
    .summary = "The kernel at D landmarks chosen from the training rows, whitened",
    .citation = "Williams and Seeger (2001), Using the Nystrom method to speed up kernel machines",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = transform,
    .check_arrays = check_arrays,
    .cost = cost,
};
