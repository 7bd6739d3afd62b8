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

memory_need memory_need_most(memory_need a, memory_need b)
{
    return (memory_need){MAX(a.per_stage, b.per_stage), MAX(a.per_pass, b.per_pass), MAX(a.per_helper, b.per_helper)};
}

/* Large matrices fill more of BLAS's buffers, and are rounded up to huge pages. */
static double with_overhead(double bytes)
{
    const double most = 8e6;
    return bytes + MIN(bytes / 4, most);
}

memory_need pass_memory(const sweep_pass *pass)
{
    size_t width = pass_width(pass);
    rfb_problem problem = pass_problem(pass, width);
    rfb_description map = rfb_describe(pass->variant, &problem);
    double block_rows = (double)pass_block_rows(width);
    double row_bytes = (double)map.scratch_bytes_per_row + 8.0 * (double)problem.dim;
    double transform = (double)map.scratch_bytes + block_rows * row_bytes;
    bool streams_rows = false;

    /* Metrics follow one another, and so do the works that they need, but a metric may run beside a work. */
    double per_stage = 8.0 * (double)(pass->stage->targets.rows * pass->stage->targets.cols);
    double metrics = 0, works = 0, per_helper = 0;
    for (size_t i = 0; pass->metrics[i]; i++) {
        const metric_method *method = pass_method(pass, i);
        if (!method)
            continue;
        memory_need own = method->memory ? method->memory(pass->stage, width) : (memory_need){0};
        memory_need work = pass_new_work(pass, i) ? method->needs->memory(pass) : (memory_need){0};
        per_stage += (double)own.per_stage;
        streams_rows |= method->needs || method->refits;
        double second_map = method->refits ? (double)map.map_bytes + (double)map.fit_bytes : 0;
        metrics = MAX(metrics, MAX((double)own.per_pass, second_map));
        works = MAX(works, (double)work.per_pass);
        per_helper = MAX(per_helper, (double)MAX(own.per_helper, work.per_helper));
    }
    /* A metric counts its own features. A work, or a repeat of one, takes the rows through one block of them. */
    if (streams_rows)
        transform += 8 * block_rows * (double)width;
    double per_pass = (double)map.map_bytes + (double)map.fit_bytes + metrics + works + transform;
    return memory_need_of(per_stage, with_overhead(per_pass), with_overhead(per_helper + transform));
}

static rfb_cost variant_cost(const sweep_pass *pass)
{
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    return rfb_variant_cost(pass->variant, &problem);
}

double pass_row_cost(const sweep_pass *pass)
{
    rfb_cost cost = variant_cost(pass);
    return cost.per_row - cost.mixing_per_row;
}

double pass_mixing_cost(const sweep_pass *pass)
{
    return variant_cost(pass).mixing_per_row;
}

double pass_fit_cost(const sweep_pass *pass)
{
    return variant_cost(pass).fit;
}

double pass_features_cost(const sweep_pass *pass, size_t rows)
{
    return (double)rows * variant_cost(pass).per_row;
}

double pass_scores_cost(const sweep_pass *pass, size_t rows, size_t sweeps)
{
    double weights = 0;
    for (size_t i = 0; i < pass->width_count; i++)
        weights += (double)(pass->widths[i] * pass->stage->targets.cols);
    return (double)rows * ((double)sweeps * pass_row_cost(pass) + rfb_cost_in(pass->precision, 2 * weights));
}

double pass_cost(const sweep_pass *pass)
{
    const double overhead = 2e5;
    double cost = overhead + pass_fit_cost(pass);
    for (size_t i = 0; pass->metrics[i]; i++) {
        const metric_method *method = pass_method(pass, i);
        const pass_work *work = pass_new_work(pass, i);
        cost += (method && method->cost ? method->cost(pass) : 0) + (work ? work->cost(pass) : 0);
    }
    return cost;
}

double stage_cost(const sweep_stage *stage, metric_list metrics)
{
    sweep_pass every_metric = {.stage = stage, .metrics = metrics, .is_first = true};
    double cost = 0;
    for (size_t i = 0; every_metric.metrics[i]; i++) {
        const metric_method *method = pass_method(&every_metric, i);
        cost += method && method->prepare_cost ? method->prepare_cost(stage) : 0;
    }
    return cost;
}
