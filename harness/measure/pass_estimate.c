/* What a pass will take, before it runs. */
#include "measure/metric.h"

static size_t saturate(double bytes)
{
    return bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

memory_need memory_need_of(double per_stage, double per_pass, double per_helper)
{
    return (memory_need){saturate(per_stage), saturate(per_pass), saturate(per_helper)};
}

memory_need pass_memory(const sweep_pass *pass)
{
    size_t width = pass_width(pass);
    rfb_problem problem = pass_problem(pass, width);
    rfb_description map = rfb_describe(pass->variant->entry->variant, &problem);
    double row_bytes = (double)map.scratch_bytes_per_row + 8.0 * ((double)problem.dim + (double)width);
    double transform = (double)map.scratch_bytes + (double)pass_block_rows(width) * row_bytes;

    /* Other metrics follow one another, beside ridge's fit. */
    double per_stage = 8.0 * (double)(pass->stage->targets.rows * pass->stage->targets.cols);
    double peaks[2] = {0}, per_helper = 0;
    for (size_t i = 0; i < METRIC_METHOD_COUNT; i++) {
        const metric_method *method = metric_method_at(i);
        if (!pass_runs_method(pass, method) || !method->memory)
            continue;
        memory_need need = method->memory(pass->stage, width);
        per_stage += (double)need.per_stage;
        double *peak = &peaks[pass_method_needs_ridge(pass, method)];
        *peak = MAX(*peak, (double)need.per_pass);
        per_helper = MAX(per_helper, (double)need.per_helper);
    }
    return memory_need_of(per_stage, (double)map.map_bytes + (double)map.fit_bytes + peaks[0] + peaks[1] + transform,
                          per_helper + transform);
}

double pass_cost(const sweep_pass *pass)
{
    /* What a sine, a random draw, one error's bookkeeping and a pass's set-up each cost in matrix-product flops. */
    const double feature = 60, draw = 1000, comparison = 20, overhead = 2e5;
    const data_split *split = pass->stage->split;
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    unsigned traits = rfb_describe(pass->variant->entry->variant, &problem).traits;
    double width = (double)problem.width, dim = (double)problem.dim, points = (double)split->x_eval.rows;
    double train = (double)split->x_train.rows, test = (double)split->x_test.rows;
    double speed = pass->precision == RFB_FLOAT32 ? 2 : 1;

    double row = width * (dim + feature + (traits & RFB_AVERAGED ? 0 : width));
    double fit = draw * width * dim + (traits & RFB_USES_DATA ? width * width * width : 0);
    double cost = fit + (points * row + points * points * (width + comparison * (double)pass->width_count)) / speed;
    for (size_t i = 0; i < pass->width_count; i++) {
        double size = (double)pass->widths[i], side = MIN(size, points);
        double unknowns = MIN(size, train);
        cost += pass_fits_ridge(pass) ? 2 * unknowns * unknowns * unknowns : 0;
        cost += pass->metrics & (metric_bit(METRIC_SPECTRAL_DELTA) | metric_bit(METRIC_RISK))
                    ? 10 * points * points * side
                    : 0;
    }
    if (pass_fits_ridge(pass))
        cost += (train * (row + width * MIN(width, train)) + (train / 5 + test) * width * (dim + feature)) / speed;
    return overhead + cost;
}
