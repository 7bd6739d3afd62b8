/* Whether arrays that came from a file have the shapes that a variant's transform reads. */
#include "core/map_private.h"

#include <rffbench/steps.h>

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
           rfb_map_has_array(map, "amplitudes", 1, count) && lacks_or_has(map, "phases", 1, count) &&
           lacks_or_has(map, "scales", 1, count);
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
    return RFB_OK;
}
