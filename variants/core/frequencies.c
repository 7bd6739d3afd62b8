/* A fitted Fourier map's frequencies. A structured map never forms them, so they are its projections of unit rows. */
#include "core/map_private.h"
#include "steps/fourier.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

enum { BLOCK_ROWS = 32 };

size_t rfb_map_frequency_count(const rfb_map *map, size_t width)
{
    rfb_view amplitudes = rfb_map_array(map, "amplitudes");
    size_t paired = rfb_frequency_count(RFB_FORM_PAIRED, map->problem.width);
    if (!amplitudes.data || (amplitudes.cols != map->problem.width && amplitudes.cols != paired))
        return 0;
    return rfb_frequency_count(fourier_columns_of(map).form, width);
}

static rfb_status project_unit_rows(const rfb_map *map, rfb_matrix out, rfb_error *error)
{
    const rfb_problem *problem = &map->problem;
    AUTO_RELEASE memory_arena memory = {0};
    named_array *request = arena_take(&memory, 1, 1, sizeof *request + sizeof PROJECTIONS_ARRAY);
    rfb_matrix units = arena_matrix(&memory, BLOCK_ROWS, problem->dim, problem->precision);
    rfb_matrix z = arena_matrix(&memory, BLOCK_ROWS, problem->width, problem->precision);
    rfb_matrix projections = arena_matrix(&memory, BLOCK_ROWS, problem->width, problem->precision);
    void *scratch = arena_take(&memory, 1, rfb_map_scratch_bytes(map, BLOCK_ROWS), 1);
    if (!request || !units.data || !z.data || !projections.data || !scratch)
        return rfb_out_of_memory(error);
    request->next = map->arrays;
    request->matrix = projections;
    memcpy(request->name, PROJECTIONS_ARRAY, sizeof PROJECTIONS_ARRAY);
    rfb_map asked = *map;
    asked.arrays = request;

    rfb_set(projections, 0, 0, NAN);
    for (size_t first = 0; first < problem->dim; first += BLOCK_ROWS) {
        units.rows = z.rows = min_size(BLOCK_ROWS, problem->dim - first);
        for (size_t i = 0; i < units.rows; i++)
            rfb_set(units, i, first + i, 1);
        map->variant->transform(&asked, rfb_as_view(units), z, scratch);
        if (isnan(rfb_get(rfb_as_view(projections), 0, 0)))
            return rfb_fail(error, RFB_DECLINED, "%s does not use the library's Fourier steps", map->variant->name);
        rfb_transpose(rfb_view_block(rfb_as_view(projections), 0, 0, units.rows, out.rows),
                      rfb_matrix_block(out, 0, first, out.rows, units.rows));
        for (size_t i = 0; i < units.rows; i++)
            rfb_set(units, i, first + i, 0);
    }
    return RFB_OK;
}

rfb_status rfb_map_frequencies(const rfb_map *map, rfb_matrix out, rfb_error *error)
{
    size_t count = rfb_map_frequency_count(map, map->problem.width), dim = map->problem.dim;
    if (!count)
        return rfb_fail(error, RFB_DECLINED, "%s does not give a Fourier map here", map->variant->name);
    if (!out.data || out.rows > count || out.cols != dim || out.stride < dim)
        return rfb_fail(error, RFB_INVALID, "the frequencies need %zu columns and at most %zu rows", dim, count);

    rfb_status status = RFB_OK;
    if (rfb_map_has_array(map, "frequencies", dim, count))
        rfb_transpose(rfb_view_block(rfb_map_array(map, "frequencies"), 0, 0, dim, out.rows), out);
    else
        status = project_unit_rows(map, out, error);
    rfb_rows_read(&(rfb_rows){rfb_as_view(out), .column_sigmas = map->problem.train.column_sigmas}, 0, out);
    return status;
}
