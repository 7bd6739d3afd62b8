#include "model/probe.h"
#include "common/buffer.h"
#include "measure/pass.h"

#include <math.h>

/* Relative to the features' norm. One wrong feature in D moves a sum by about 1 / sqrt(D) of it. */
static const double TOLERANCES[] = {[RFB_FLOAT64] = 1e-7, [RFB_FLOAT32] = 1e-3};
/* Features below this have lost their digits to underflow in float32. */
static const double NEGLIGIBLE = 1e-30;

static void place_points(const rfb_problem *problem, const double *centre, rfb_matrix points)
{
    rfb_rng rng = rfb_rng_stream(0, 0, "model", "probe points");
    double dim = (double)problem->dim;
    double reach = problem->kernel->sigma / (rfb_kernel_has(problem->kernel, RFB_KERNEL_L1_NORM) ? dim : sqrt(dim));
    const double *column_sigmas = problem->train.column_sigmas;
    for (size_t i = 0; i < points.rows; i++)
        for (size_t j = 0; j < points.cols; j++)
            rfb_matrix_row(points, i)[j] =
                centre[j] + reach * (column_sigmas ? column_sigmas[j] : 1) * (2 * rfb_rng_uniform(&rng) - 1);
}

map_probe probe_map(const rfb_map *map, size_t width, const double *centre)
{
    const rfb_problem *problem = rfb_map_problem(map);
    rfb_matrix points = buffer_matrix(PROBE_POINTS, problem->dim, RFB_FLOAT64);
    rfb_matrix features = buffer_matrix(PROBE_POINTS, problem->width, problem->precision);
    void *scratch = buffer_new(rfb_map_scratch_bytes(map, PROBE_POINTS));
    place_points(problem, centre, points);
    rfb_map_transform_unmixed(map, rfb_as_view(points), features, scratch);

    map_probe probe = {0};
    rfb_rng rng = rfb_rng_stream(0, 0, "model", "probe signs");
    double factor = pass_prefix_factor(map, width);
    for (size_t j = 0; j < width; j++) {
        double sign = rfb_rng_bits(&rng) & 1 ? 1 : -1;
        for (size_t i = 0; i < PROBE_POINTS; i++) {
            double feature = factor * rfb_get(rfb_as_view(features), i, j);
            probe.sums[i][j % PROBE_SUMS] += sign * feature;
            probe.norms[i] = hypot(probe.norms[i], feature);
        }
    }
    buffer_free(scratch);
    buffer_free(features.data);
    buffer_free(points.data);
    return probe;
}

bool probe_matches(const map_probe *probe, const double *sums, rfb_precision precision)
{
    for (size_t i = 0; i < PROBE_POINTS; i++) {
        double tolerance = TOLERANCES[precision] * probe->norms[i] + NEGLIGIBLE;
        for (size_t j = 0; j < PROBE_SUMS; j++)
            if (!isfinite(tolerance) || !(fabs(probe->sums[i][j] - sums[i * PROBE_SUMS + j]) <= tolerance))
                return false;
    }
    return true;
}
