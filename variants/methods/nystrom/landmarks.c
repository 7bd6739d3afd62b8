/* What the landmark methods share, and the simplest of them: a uniform sample without replacement. */
#include "methods/nystrom/landmarks.h"

#include <math.h>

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

static size_t uniform_bytes(size_t train_rows, size_t count, size_t dim)
{
    (void)count;
    (void)dim;
    return train_rows * sizeof(size_t);
}

static rfb_status uniform_choose(const rfb_problem *problem, rfb_context *context, rfb_matrix landmarks,
                                 rfb_error *error)
{
    const size_t *indices = sample_indices(context, problem->train.raw.rows, landmarks.rows);
    if (!indices)
        return rfb_out_of_memory(error);
    rfb_rows_gather(&problem->train, indices, landmarks);
    return RFB_OK;
}

const landmark_method uniform_landmarks = {true, uniform_bytes, uniform_choose};
