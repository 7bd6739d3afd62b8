#include "methods/adaptive/start.h"

#include "methods/adaptive/axes.h"
#include "steps/quasi_random.h"
#include "steps/symmetric.h"

#include <math.h>
#include <rffbench/linalg.h>

double start_variance(const rfb_kernel *kernel)
{
    return rfb_kernel_has(kernel, RFB_KERNEL_RADIAL) ? pow(kernel->sigma, -2) : rfb_kernel_second_moment(kernel, 1);
}

size_t start_bytes(start_parts parts, size_t count, size_t dim)
{
    size_t leading = min_size(count, dim);
    size_t values = count * (dim + 2) + (parts.whiten ? leading * leading : 0);
    size_t turning = (count + leading) * dim * sizeof(double) + axes_bytes(leading, dim);
    return values * sizeof(double) + sequence_bytes(count, dim + 1) + (parts.turn ? turning : 0);
}

/* Makes the second moment of the columns exactly `variance` times the identity, changing the first ones least. */
static rfb_status whiten(rfb_context *context, rfb_matrix columns, double variance, rfb_error *error)
{
    rfb_matrix moment = rfb_scratch_matrix(context, columns.cols, columns.cols);
    if (!moment.data)
        return rfb_out_of_memory(error);
    rfb_syrk(1 / (variance * (double)columns.rows), rfb_as_view(columns), RFB_TRANSPOSED, 0, moment);
    /* A square block is now and then singular to working precision. */
    for (size_t j = 0; j < moment.rows; j++)
        rfb_matrix_row(moment, j)[j] *= 1 + 1e-12;
    if (!symmetric_inverse_factor(moment))
        return rfb_fail(error, RFB_FAILED, "the frequencies' second moment could not be factored");
    rfb_trmm(columns, rfb_as_view(moment), RFB_TRANSPOSED);
    return RFB_OK;
}

/* Lays the coordinates along the axes. Where they are fewer than d, whitened ones span a sketch of the whole space.
 * Others are joined by independent draws in the directions left out, which keeps the law exact. */
static rfb_status turn(const rfb_problem *problem, rfb_context *context, const row_sample *rows, bool whitened,
                       rfb_matrix *coordinates, rfb_error *error)
{
    rfb_matrix axes = rfb_scratch_matrix(context, coordinates->cols, problem->dim);
    rfb_matrix turned = rfb_scratch_matrix(context, coordinates->rows, problem->dim);
    if (!axes.data || !turned.data)
        return rfb_out_of_memory(error);
    bool partial = axes.rows < problem->dim;
    rfb_status status = (partial && whitened ? axes_sketch : axes_find)(rows, context, axes, error);
    if (status != RFB_OK)
        return status;

    if (partial && !whitened) {
        rfb_rng rng = rfb_stream(context, "remainder");
        for (size_t i = 0; i < turned.rows * turned.cols; i++)
            ((double *)turned.data)[i] = rfb_rng_normal(&rng) / problem->kernel->sigma;
        rfb_gemm(-1, rfb_as_view(turned), RFB_PLAIN, rfb_as_view(axes), RFB_TRANSPOSED, 1, *coordinates);
    }
    rfb_gemm(1, rfb_as_view(*coordinates), RFB_PLAIN, rfb_as_view(axes), RFB_PLAIN, 1, turned);
    *coordinates = turned;
    return RFB_OK;
}

rfb_status start_draw(const rfb_problem *problem, rfb_context *context, const row_sample *rows, start_parts parts,
                      size_t count, rfb_matrix *frequencies, rfb_error *error)
{
    size_t leading = min_size(count, problem->dim); /* as many coordinates as the frequencies can span */
    rfb_problem drawn = *problem;
    drawn.dim = parts.turn ? leading : problem->dim;
    quasi_draw draw;
    rfb_status status = quasi_draw_new(&drawn, context, SEQUENCE_SOBOL, count, &draw, error);
    if (status == RFB_OK && parts.whiten)
        status = whiten(context, rfb_matrix_block(draw.coordinates, 0, 0, count, leading),
                        start_variance(problem->kernel), error);
    if (status == RFB_OK && parts.turn)
        status = turn(problem, context, rows, parts.whiten, &draw.coordinates, error);
    if (status == RFB_OK)
        *frequencies = quasi_draw_mix(&draw);
    return status;
}
