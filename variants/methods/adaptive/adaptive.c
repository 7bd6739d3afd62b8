/* Adaptive Fourier features: paired features whose frequencies and weights suit the training inputs.
 * Scrambled Sobol frequencies are whitened and turned onto the data's principal axes; a short descent then fits them
 * and their weights to the exact kernel. Li, Zhang, Wang and Kumar (2019) fit both to the kernel error on
 * the data. docs/adaptive.md explains each part. O(dD) memory, and O(dD) time per row. */
#include "methods/adaptive/adaptive.h"

#include <math.h>
#include <sys/param.h>

enum { AXES, WHITEN, WEIGHTS, MOVE, STEPS };
enum { MOST_STEPS = 256, LEAST_STEPS = 16 };

static const rfb_param params[] = {
    [AXES] = {"axes", RFB_PARAM_BOOLEAN, "true",
              .summary = "turn the sequence's leading coordinates onto the principal axes (radial kernels)"},
    [WHITEN] = {"whiten", RFB_PARAM_BOOLEAN, "true",
                .summary = "make the frequencies' second moment exact, where it is finite (biased)"},
    [WEIGHTS] = {"weights", RFB_PARAM_BOOLEAN, "true", .summary = "fit the weights to the exact kernel (biased)"},
    [MOVE] = {"move", RFB_PARAM_BOOLEAN, "true", .summary = "move the frequencies too, while fitting the weights"},
    [STEPS] = {"steps", RFB_PARAM_INTEGER, NULL, 1, 1e6,
               .summary = "batches of training rows that the fit takes; by default 256 D / (D + 5 d), and at least 16"},
    {NULL},
};

/* The last cosine of an odd D has no sine to cancel its noise, so a fitted map all but leaves it out. */
static const double LONE_WEIGHT = 0.01;

/* The parts that are asked for and apply to the kernel. */
static start_parts parts_for(const rfb_problem *problem)
{
    return (start_parts){.turn = rfb_flag_setting(problem, AXES) && rfb_kernel_has(problem->kernel, RFB_KERNEL_RADIAL),
                         .whiten = rfb_flag_setting(problem, WHITEN) && isfinite(start_variance(problem->kernel))};
}

static rfb_description describe(const rfb_problem *problem)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return rfb_decline("fitting frequencies needs a shift-invariant kernel");
    start_parts parts = parts_for(problem);
    bool weighs = rfb_flag_setting(problem, WEIGHTS), uses_data = parts.turn || weighs;
    if (uses_data && problem->train.raw.rows == 0)
        return rfb_decline("axes and weights need training rows");

    unsigned traits = (uses_data ? RFB_USES_DATA : 0) | (parts.whiten || weighs ? 0 : RFB_UNBIASED);
    rfb_description description = rfb_quasi_describe(problem, RFB_FORM_PAIRED, traits);
    size_t count = rfb_frequency_count(RFB_FORM_PAIRED, problem->width);
    description.fit_bytes += count * sizeof(double) + row_sample_bytes(problem) + row_picker_bytes(problem) +
                             start_bytes(parts, count, problem->dim) +
                             (weighs ? descent_bytes(count, problem->dim) : 0);
    return description;
}

/* In many dimensions a step costs more and gains less. */
static size_t step_count(const rfb_problem *problem)
{
    if (rfb_is_set(problem, STEPS))
        return rfb_count_setting(problem, STEPS);
    return MAX(LEAST_STEPS, MOST_STEPS * problem->width / (problem->width + 5 * problem->dim));
}

static rfb_status weigh(const rfb_problem *problem, rfb_context *context, const row_sample *rows,
                        rfb_matrix frequencies, double *weights, rfb_error *error)
{
    size_t pairs = problem->width / 2;
    frequencies.rows = pairs;
    /* Plain Sobol points are best along the columns, where sparse data has its outliers. Turning and whitening both
     * spoil that, so the descent may start without them. */
    start_parts parts = parts_for(problem);
    rfb_matrix plain = {0};
    rfb_status status = RFB_OK;
    if (parts.turn || parts.whiten)
        status = start_draw(problem, context, rows, (start_parts){0}, pairs, &plain, error);
    descent_options options = {rows, step_count(problem), rfb_flag_setting(problem, MOVE), rfb_as_view(plain)};
    if (status == RFB_OK)
        status = descent_run(problem, context, &options, frequencies, weights, error);
    if (problem->width % 2 == 1) {
        for (size_t j = 0; j < pairs; j++)
            weights[j] *= ((double)problem->width - LONE_WEIGHT) / (double)(2 * pairs);
        weights[pairs] = LONE_WEIGHT;
    }
    return status;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    start_parts parts = parts_for(problem);
    bool weighs = rfb_flag_setting(problem, WEIGHTS);
    size_t count = rfb_frequency_count(RFB_FORM_PAIRED, problem->width);
    double *weights = rfb_scratch(context, count, sizeof *weights);
    row_sample rows = {0};
    if (!weights || ((parts.turn || weighs) && !row_sample_new(problem, context, &rows)))
        return rfb_out_of_memory(error);
    for (size_t j = 0; j < count; j++)
        weights[j] = 1;

    rfb_matrix frequencies;
    rfb_status status = start_draw(problem, context, &rows, parts, count, &frequencies, error);
    if (status == RFB_OK && weighs && problem->width > 1)
        status = weigh(problem, context, &rows, frequencies, weights, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(frequencies), weights, map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    start_parts parts = parts_for(problem);
    rfb_cost total = rfb_quasi_cost(problem, RFB_FORM_PAIRED);
    bool weighs = rfb_flag_setting(problem, WEIGHTS);
    /* The descent also draws plain Sobol points, as a rival start. */
    if (weighs && (parts.turn || parts.whiten))
        total.fit *= 2;
    total.fit += start_cost(parts, rfb_frequency_count(RFB_FORM_PAIRED, problem->width), problem->dim);
    if (weighs)
        total.fit += descent_cost(problem, step_count(problem), rfb_flag_setting(problem, MOVE));
    return total;
}

const rfb_variant adaptive_variant = {
    .name = "adaptive",
    .summary = "Fourier features whose frequencies and weights are fitted to the kernel on the training inputs",
    .citation = "After Li, Zhang, Wang and Kumar (2019), Learning adaptive random features; see docs/adaptive.md",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
    .cost = cost,
};
