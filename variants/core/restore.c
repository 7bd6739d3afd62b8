/* Rebuilds a saved map, and checks that it is the one that was fitted. */
#include "core/map_private.h"

#include <math.h>
#include <rffbench/saving.h>
#include <rffbench/steps.h>
#include <string.h>

/* Relative to the features' norm. One wrong feature in D moves a sum by about 1 / sqrt(D) of it. */
static const double TOLERANCES[] = {[RFB_FLOAT64] = 1e-7, [RFB_FLOAT32] = 1e-3};
/* Features below this have lost their digits to underflow in float32. */
static const double NEGLIGIBLE = 1e-30;

/* Saved maps and models depend on these points, and on the signs below. */
static void place_points(const rfb_problem *problem, const double *centre, rfb_matrix points)
{
    rfb_rng rng = rfb_rng_stream(0, 0, "model", "probe points");
    double dim = (double)problem->dim;
    double reach = problem->kernel->sigma / (rfb_kernel_has(problem->kernel, RFB_KERNEL_L1_NORM) ? dim : sqrt(dim));
    const double *column_sigmas = problem->train.column_sigmas;
    for (size_t i = 0; i < points.rows; i++)
        for (size_t j = 0; j < points.cols; j++) {
            double offset = reach * (column_sigmas ? column_sigmas[j] : 1) * (2 * rfb_rng_uniform(&rng) - 1);
            rfb_matrix_row(points, i)[j] = (centre ? centre[j] : 0) + offset;
        }
}

static rfb_probe sum_with_signs(rfb_view features, rfb_view own_signs, size_t width, double factor)
{
    rfb_probe probe = {0};
    rfb_rng rng = rfb_rng_stream(0, 0, "model", "probe signs");
    for (size_t j = 0; j < width; j++) {
        double sign = (rfb_rng_bits(&rng) & 1 ? 1 : -1) * (own_signs.data ? rfb_get(own_signs, 0, j) : 1);
        for (size_t i = 0; i < RFB_PROBE_POINTS; i++) {
            double feature = factor * rfb_get(features, i, j);
            probe.sums[i * RFB_PROBE_SUMS + j % RFB_PROBE_SUMS] += sign * feature;
            probe.norms[i] = hypot(probe.norms[i], feature);
        }
    }
    return probe;
}

rfb_status rfb_map_probe(const rfb_map *map, size_t width, const double *centre, rfb_probe *probe, rfb_error *error)
{
    const rfb_problem *problem = &map->problem;
    if (!width || width > problem->width)
        return rfb_fail(error, RFB_INVALID, "a probe covers from 1 to %zu features, not %zu", problem->width, width);
    AUTO_RELEASE memory_arena memory = {0};
    rfb_matrix points = arena_matrix(&memory, RFB_PROBE_POINTS, problem->dim, RFB_FLOAT64);
    rfb_matrix features = arena_matrix(&memory, RFB_PROBE_POINTS, problem->width, problem->precision);
    void *scratch = arena_take(&memory, 1, rfb_map_scratch_bytes(map, RFB_PROBE_POINTS), 1);
    if (!points.data || !features.data || !scratch)
        return rfb_out_of_memory(error);
    place_points(problem, centre, points);
    rfb_map_transform_unmixed(map, rfb_as_view(points), features, scratch);
    *probe = sum_with_signs(rfb_as_view(features), rfb_map_signs(map), width, rfb_map_prefix_factor(map, width));
    return RFB_OK;
}

bool rfb_probe_matches(const rfb_probe *probe, const double *sums, rfb_precision precision)
{
    for (size_t i = 0; i < RFB_PROBE_POINTS * RFB_PROBE_SUMS; i++) {
        double tolerance = TOLERANCES[precision] * probe->norms[i / RFB_PROBE_SUMS] + NEGLIGIBLE;
        if (!isfinite(tolerance) || !(fabs(probe->sums[i] - sums[i]) <= tolerance))
            return false;
    }
    return true;
}

bool rfb_map_has_array(const rfb_map *map, const char *name, size_t rows, size_t cols)
{
    rfb_view array = rfb_map_array(map, name);
    return array.data && array.rows == rows && array.cols == cols && array.precision == map->problem.precision;
}

static bool lacks_or_has(const rfb_map *map, const char *name, size_t rows, size_t cols)
{
    return !rfb_map_array(map, name).data || rfb_map_has_array(map, name, rows, cols);
}

static bool has_fourier_form(const rfb_map *map, rfb_fourier_form form)
{
    size_t count = rfb_frequency_count(form, map->problem.width);
    return rfb_map_has_array(map, "frequencies", map->problem.dim, count) &&
           rfb_map_has_array(map, "amplitudes", 1, count) && lacks_or_has(map, "phases", 1, count);
}

static bool check_fourier_arrays(const rfb_map *map)
{
    return has_fourier_form(map, RFB_FORM_PAIRED) || has_fourier_form(map, RFB_FORM_OFFSET);
}

rfb_status rfb_map_check_arrays(const rfb_map *map, rfb_error *error)
{
    const rfb_variant *variant = map->variant;
    bool (*check)(const rfb_map *) =
        variant->transform == rfb_fourier_transform ? check_fourier_arrays : variant->check_arrays;
    if (!check)
        return rfb_fail(error, RFB_DECLINED, "%s has no check_arrays hook, so its arrays cannot be read back safely",
                        variant->name);
    if (!check(map) || !lacks_or_has(map, RFB_MIXING_ARRAY, map->problem.width, map->problem.width))
        return rfb_fail(error, RFB_INVALID, "it keeps other arrays");
    return map_check_signs(map, error);
}

bool rfb_map_must_store_arrays(const rfb_map *map)
{
    return map->problem.host_data || (map->description.traits & (RFB_USES_DATA | RFB_USES_TARGETS));
}

rfb_status rfb_map_check_storable(const rfb_map *map, rfb_error *error)
{
    if (map->handle)
        return rfb_fail(error, RFB_DECLINED,
                        "this variant uses the data and keeps a handle, which cannot be saved; keep all that its "
                        "transform needs in the map's arrays");
    return rfb_map_check_arrays(map, error);
}

static rfb_status copy_arrays(rfb_map *map, const rfb_saved_map *saved, rfb_error *error)
{
    for (size_t i = 0; i < saved->array_count; i++) {
        rfb_view from = saved->arrays[i].values;
        rfb_matrix to = rfb_map_add_array(map, saved->arrays[i].name, from.rows, from.cols, from.precision);
        if (!to.data)
            return rfb_out_of_memory(error);
        /* As bytes, since a plugin may keep indices in an array. */
        for (size_t row = 0; from.cols && row < from.rows; row++)
            memcpy(rfb_matrix_block(to, row, 0, 1, to.cols).data, rfb_view_block(from, row, 0, 1, from.cols).data,
                   from.cols * rfb_element_size(from.precision));
    }
    return rfb_map_check_arrays(map, error);
}

static rfb_status check_probe(const rfb_map *map, const rfb_saved_map *saved, rfb_error *error)
{
    rfb_probe probe = {0};
    rfb_status status = rfb_map_probe(map, saved->probe_width, saved->probe_centre, &probe, error);
    if (status == RFB_OK &&
        !(saved->probe_sums && rfb_probe_matches(&probe, saved->probe_sums, map->problem.precision)))
        return rfb_fail(error, RFB_INVALID, "its probe features differ, so predictions would be wrong");
    return status;
}

rfb_map *rfb_map_restore(const rfb_variant *variant, const rfb_problem *problem, const rfb_saved_map *saved,
                         rfb_error *error)
{
    rfb_map *map = saved->is_stored ? rfb_map_blank(variant, problem, error) : rfb_map_fit(variant, problem, error);
    if (map && (!saved->is_stored || copy_arrays(map, saved, error) == RFB_OK) &&
        check_probe(map, saved, error) == RFB_OK)
        return map;
    rfb_map_free(map);
    return NULL;
}
