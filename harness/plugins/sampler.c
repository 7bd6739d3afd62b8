#include "plugins/sampler.h"
#include "common/params.h"

#include <rffbench/rffbench.h>
#include <string.h>

enum { FORM, PHASE };

/* The built-ins' parameters that shape the features, which a command cannot apply to its frequencies. */
static const rfb_param params[] = {
    [FORM] = {"form", RFB_PARAM_CHOICE, "paired", .choices = rfb_fourier_forms,
              .summary = "a cosine and a sine for each frequency, or one cosine with a random phase"},
    [PHASE] = {"phase", RFB_PARAM_BOOLEAN, "true", .summary = "false leaves the random phase out, as a control"},
    {NULL},
};

static rfb_fourier_form form_of(const rfb_problem *problem)
{
    return (rfb_fourier_form)problem->settings.values[FORM];
}

size_t sampler_frequency_count(const rfb_problem *problem)
{
    return rfb_frequency_count(form_of(problem), problem->width);
}

bool sampler_declares(const char *key)
{
    for (const rfb_param *param = params; param->name; param++)
        if (g_str_equal(param->name, key))
            return true;
    return false;
}

static rfb_description describe(const rfb_problem *problem)
{
    /* Not nested: nothing says that a command's first rows are what it would write for a smaller m. */
    rfb_description description = rfb_fourier_describe(problem, form_of(problem), RFB_UNBIASED);
    description.map_bytes += problem->width * rfb_element_size(problem->precision); /* for signs */
    if (problem->settings.values[PHASE] == 0)
        description.traits &= ~(unsigned)(RFB_UNBIASED | RFB_SHIFT_INVARIANT);
    return description;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    const sampler_draw *draw = problem->host_data;
    size_t count = sampler_frequency_count(problem), pairs = problem->width - count, dim = problem->dim;
    if (!draw || draw->count != count || draw->dim != dim)
        return rfb_fail(error, RFB_INVALID, "the sampler has not drawn frequencies for this problem");
    rfb_matrix frequencies = rfb_scratch_matrix(context, count, dim);
    double *weights = rfb_scratch(context, count, sizeof *weights);
    if (!frequencies.data || !weights)
        return rfb_out_of_memory(error);

    rfb_view rows = rfb_view_of(draw->values, count, dim + 1, RFB_FLOAT64);
    rfb_copy_scaled(rfb_view_block(rows, 0, 0, count, dim), 1 / problem->kernel->sigma, frequencies);
    /* A pair adds 2 v / D times its cosine to the estimate, and a lone column half of that. */
    for (size_t j = 0; j < count; j++)
        weights[j] = rfb_get(rows, j, dim) * (double)problem->width / (j < pairs ? 2 : 1);
    rfb_status status =
        rfb_fourier_fit(problem, context, form_of(problem), rfb_as_view(frequencies), weights, map, error);
    if (status == RFB_OK && problem->settings.values[PHASE] == 0)
        memset((void *)rfb_map_array(map, "phases").data, 0, count * rfb_element_size(problem->precision));
    return status;
}

rfb_variant *sampler_variant_new(const char *name)
{
    rfb_variant *variant = g_new(rfb_variant, 1);
    *variant = (rfb_variant){
        .name = intern_text(name),
        .summary = "Fourier features of the frequencies that a command draws",
        .citation = "",
        .params = params,
        .describe = describe,
        .fit = fit,
        .transform = rfb_fourier_transform,
    };
    return variant;
}
