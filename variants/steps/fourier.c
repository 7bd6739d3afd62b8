/* From frequencies to features. A pair shares one random phase, which changes no inner product, and leaves its
 * cosine unbiased alone: so an odd D is unbiased, and every prefix of the columns is a map. */
#include "steps/fourier.h"

#include "numerics/sizes.h"

#include <math.h>

const char *const rfb_fourier_forms[] = {"paired", "offset", NULL};

rfb_description fourier_describe_columns(const rfb_problem *problem, rfb_fourier_form form, unsigned traits)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SPECTRAL))
        return rfb_decline("the %s kernel has no spectral law to draw frequencies from; its plain variant is %s",
                           problem->kernel->type->name, rfb_plain_variant(problem->kernel->type)->name);
    if (rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        traits |= RFB_SHIFT_INVARIANT;
    return (rfb_description){
        .traits = traits | RFB_AVERAGED,
        .map_bytes = 2 * rfb_frequency_count(form, problem->width) * rfb_element_size(problem->precision),
    };
}

/* Returns false if memory runs out. */
static bool add_signs_if_negative(const rfb_problem *problem, rfb_fourier_form form, const double *weights,
                                  rfb_map *map)
{
    rfb_matrix signs = {0};
    for (size_t j = 0; weights && j < problem->width; j++) {
        if (weights[form == RFB_FORM_PAIRED ? j / 2 : j] >= 0)
            continue;
        if (!signs.data && !(signs = rfb_map_add_signs(map)).data)
            return false;
        rfb_set(signs, 0, j, -1);
    }
    return true;
}

rfb_status rfb_fourier_fit_columns(const rfb_problem *problem, rfb_fourier_form form, const double *weights,
                                   rfb_rng *phases, rfb_map *map, rfb_error *error)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SPECTRAL))
        return rfb_fail(error, RFB_DECLINED, "Fourier features need a kernel with a spectral law");
    size_t count = rfb_frequency_count(form, problem->width);
    rfb_matrix amplitudes = rfb_map_add_array(map, "amplitudes", 1, count, problem->precision);
    if (!amplitudes.data || !add_signs_if_negative(problem, form, weights, map))
        return rfb_out_of_memory(error);
    double plain = sqrt(2 / (double)problem->width);
    for (size_t j = 0; j < count; j++)
        rfb_set(amplitudes, 0, j, weights ? plain * sqrt(fabs(weights[j])) : plain);
    if (!rfb_all_finite(rfb_as_view(amplitudes)))
        return rfb_fail(error, RFB_FAILED, "the weight of a frequency is not finite");
    if (!phases)
        return RFB_OK;

    rfb_matrix offsets = rfb_map_add_array(map, "phases", 1, count, problem->precision);
    if (!offsets.data)
        return rfb_out_of_memory(error);
    for (size_t j = 0; j < count; j++)
        rfb_set(offsets, 0, j, 2 * M_PI * rfb_rng_uniform(phases));
    return RFB_OK;
}

fourier_columns fourier_columns_of(const rfb_map *map)
{
    /* At D = 1 the two forms are the same map. */
    rfb_view amplitudes = rfb_map_array(map, "amplitudes");
    return (fourier_columns){
        .form = amplitudes.cols == rfb_map_problem(map)->width ? RFB_FORM_OFFSET : RFB_FORM_PAIRED,
        .phases = rfb_map_array(map, "phases").data,
        .amplitudes = amplitudes.data,
    };
}

void rfb_cos_sin(rfb_view angles, const void *amplitudes, rfb_matrix z)
{
    loops_for(z.precision)
        ->fourier(&(fourier_columns){.form = RFB_FORM_PAIRED, .amplitudes = amplitudes}, 0, angles, NULL, z);
}

const double *fourier_envelopes(const rfb_kernel *kernel, rfb_view x, double *factors)
{
    if (rfb_kernel_has(kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return NULL;
    for (size_t i = 0; i < x.rows; i++)
        factors[i] = exp(rfb_kernel_log_envelope(kernel, rfb_squared_norm(x, i)));
    return factors;
}

rfb_description rfb_fourier_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits)
{
    rfb_description description = fourier_describe_columns(problem, form, traits);
    if (*description.declined)
        return description;
    rfb_projection_describe(problem, rfb_frequency_count(form, problem->width), &description);
    description.scratch_bytes += CACHE_LINE;
    description.scratch_bytes_per_row += sizeof(double);
    return description;
}

rfb_cost rfb_fourier_cost(const rfb_problem *problem, rfb_fourier_form form)
{
    return rfb_dense_cost(problem, form);
}

rfb_status rfb_fourier_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form,
                           rfb_view frequencies, const double *weights, rfb_map *map, rfb_error *error)
{
    size_t count = rfb_frequency_count(form, problem->width);
    if (frequencies.rows != count || frequencies.cols != problem->dim)
        return rfb_fail(error, RFB_INVALID, "the map needs %zu x %zu frequencies, not %zu x %zu", count, problem->dim,
                        frequencies.rows, frequencies.cols);
    rfb_rng phases = rfb_stream(context, "phases");
    rfb_status status = rfb_projection_fit(problem, frequencies, map, error);
    return status == RFB_OK ? rfb_fourier_fit_columns(problem, form, weights, &phases, map, error) : status;
}

typedef struct {
    fourier_columns columns;
    const double *envelopes;
    rfb_matrix z;
} destination;

static void write_features(const void *state, size_t row, size_t first, rfb_matrix tile)
{
    const destination *to = state;
    loops_for(tile.precision)
        ->fourier(&to->columns, first, rfb_as_view(tile), to->envelopes ? to->envelopes + row : NULL,
                  fourier_block(to->columns.form, to->z, row, tile.rows, first, tile.cols));
}

void rfb_fourier_transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    double *factors = scratch_take(&scratch, x.rows * sizeof *factors);
    destination to = {fourier_columns_of(map), fourier_envelopes(rfb_map_problem(map)->kernel, x, factors), z};
    rfb_projection_apply(map, x, write_features, &to, scratch);
}
