/* The kernel's last step, and dense maps that end in it. */
#include "steps/last_step.h"

#include <math.h>

static bool rectifies(const rfb_problem *problem)
{
    return rfb_kernel_has(problem->kernel, RFB_KERNEL_RECTIFIED);
}

size_t rfb_projection_count(const rfb_problem *problem, rfb_fourier_form form)
{
    return rectifies(problem) ? problem->width : rfb_frequency_count(form, problem->width);
}

rfb_description last_step_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits)
{
    if (rectifies(problem))
        return (rfb_description){.traits = traits | RFB_AVERAGED};
    return fourier_describe_columns(problem, form, traits);
}

double last_step_cost(const rfb_problem *problem, rfb_fourier_form form)
{
    double columns = (double)(rfb_projection_count(problem, form) + problem->width) / 2;
    return columns * RFB_COST_FEATURE / (rectifies(problem) ? 3 : 1);
}

rfb_status last_step_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form, rfb_map *map,
                         rfb_error *error)
{
    rfb_rng phases = rfb_stream(context, "phases");
    return rectifies(problem) ? RFB_OK : rfb_fourier_fit_columns(problem, form, NULL, &phases, map, error);
}

last_step last_step_of(const rfb_map *map)
{
    const rfb_problem *problem = rfb_map_problem(map);
    const vector_loops *loops = loops_for(problem->precision);
    if (!rectifies(problem))
        return (last_step){loops, fourier_columns_of(map)};
    return (last_step){loops, .columns.form = RFB_FORM_OFFSET, .rectifies = true,
                       .degree = rfb_kernel_degree(problem->kernel), .amplitude = sqrt(2 / (double)problem->width)};
}

rfb_description rfb_dense_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits)
{
    if (!rectifies(problem))
        return rfb_fourier_describe(problem, form, traits);
    rfb_description description = last_step_describe(problem, form, traits);
    rfb_projection_describe(problem, problem->width, &description);
    return description;
}

rfb_cost rfb_dense_cost(const rfb_problem *problem, rfb_fourier_form form)
{
    double count = (double)rfb_projection_count(problem, form), dim = (double)problem->dim;
    return (rfb_cost){.fit = count * (dim + 2) * RFB_COST_DRAW,
                      .per_row = rfb_cost_in(problem->precision, 2.5 * count * dim + last_step_cost(problem, form))};
}

rfb_status rfb_dense_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form, rfb_view w,
                         rfb_map *map, rfb_error *error)
{
    if (!rectifies(problem))
        return rfb_fourier_fit(problem, context, form, w, NULL, map, error);
    if (w.rows != problem->width || w.cols != problem->dim)
        return rfb_fail(error, RFB_INVALID, "the map needs %zu x %zu weights, not %zu x %zu", problem->width,
                        problem->dim, w.rows, w.cols);
    return rfb_projection_fit(problem, w, map, error);
}

typedef struct {
    last_step step;
    rfb_matrix z;
} destination;

static void write_features(const void *state, size_t row, size_t first, rfb_matrix tile)
{
    const destination *to = state;
    last_step_write(&to->step, row, first, rfb_as_view(tile), NULL, to->z);
}

void rfb_dense_transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    if (rectifies(rfb_map_problem(map)))
        rfb_projection_apply(map, x, write_features, &(destination){last_step_of(map), z}, scratch);
    else
        rfb_fourier_transform(map, x, z, scratch);
}
