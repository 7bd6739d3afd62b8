#include "sweep/budget.h"

#include "common/address_space.h"
#include "common/error.h"
#include "common/machine.h"

#include <math.h>
#include <stdint.h>

static double estimate(const workload *load, pool_footprint data, sweep_budget budget)
{
    double pass = (double)load->memory.per_pass, helper = (double)load->memory.per_helper;
    /* A worker that finds no pass left becomes a helper. */
    double threads = pass + (double)(budget.workers - 1) * fmax(pass, helper) +
                     (double)(budget.threads - budget.workers) * helper + (double)budget.threads * BUDGET_THREAD_BYTES;
    size_t stages = MIN(budget.workers + budget.lookahead, load->stages);
    size_t splits = MIN(stages, MIN(load->splits, data.most_splits));
    return load->fixed_bytes + (double)data.kept_bytes + (double)splits * (double)data.split_bytes +
           (double)stages * (double)load->memory.per_stage + threads;
}

/* Gives up what is of least use. */
static void shrink(sweep_budget *budget, const workload *load)
{
    /* A worker is of more use than a helper, so it becomes one only where that halves its memory. */
    bool helpers_save = (double)load->memory.per_pass > 2 * (double)load->memory.per_helper + BUDGET_THREAD_BYTES;
    if (budget->lookahead > 0) {
        budget->lookahead--;
        return;
    }
    budget->held_back = true;
    if (budget->workers > 1 && (helpers_save || budget->workers == budget->threads))
        budget->workers--;
    else
        budget->threads--;
}

sweep_budget budget_choose(const workload *load, pool_footprint data, size_t threads, size_t memory_limit)
{
    size_t ready = MIN(load->passes, data.most_splits * load->most_passes_in_split);
    sweep_budget budget = {threads, CLAMP(ready, 1, threads)};
    budget.lookahead = MIN(budget.workers - 1, data.most_splits - 2);
    while ((budget.bytes = estimate(load, data, budget)) > (double)memory_limit && budget.threads > 1)
        shrink(&budget, load);
    return budget;
}

sweep_budget budget_reserve(const workload *load, pool_footprint data, size_t threads, size_t memory_limit)
{
    sweep_budget budget = budget_choose(load, data, threads, memory_limit);
    size_t reserved = address_space_reserve_threads(budget.threads, budget.bytes);
    if (reserved < budget.threads) {
        budget = budget_choose(load, data, reserved, memory_limit);
        budget.held_back = true;
    }
    return budget;
}

double budget_passes_cost(sweep_budget budget, const workload *load)
{
    return load->costs[PHASE_MEASURE] / (double)budget.threads + load->costs[PHASE_TIME];
}

double budget_seconds(sweep_budget budget, const workload *load)
{
    /* The share of the matrix product's speed that whole passes reach. */
    const double efficiency = 0.7;
    /* A stage's other passes wait for what they share, so only different stages prepare side by side. */
    double preparing = (double)CLAMP(load->stages, 1, budget.lookahead + 1);
    return (load->stage_cost / preparing + budget_passes_cost(budget, load)) / (efficiency * machine_flop_rate());
}

char *budget_format_bytes(double bytes)
{
    /* GLib puts a no-break space before the unit, which --memory and grep would not take for a space. */
    g_autofree char *size = g_format_size(bytes < (double)SIZE_MAX ? (guint64)bytes : SIZE_MAX);
    GString *text = g_string_new(size);
    g_string_replace(text, "\u00a0", " ", 0);
    return g_string_free(text, FALSE);
}

bool budget_check(sweep_budget budget, const workload *load, size_t memory_limit, GError **error)
{
    if (budget.bytes <= (double)memory_limit || load->passes == 0)
        return true;
    const pass_series *series = load->hungriest.series;
    const unit_plan *unit = &load->hungriest.stage->units[series->unit];
    g_autofree char *need = budget_format_bytes(budget.bytes), *limit = budget_format_bytes((double)memory_limit);
    return input_error(error,
                       "%s: %s at D = %zu on \"%s\" needs about %s of memory, and the limit is %s; lower D or "
                       "eval_points, ask for fewer metrics (ridge holds D x D matrices), or allow more memory",
                       unit->variant->position, unit->variant->entry->variant->name,
                       unit->widths[series->first + series->width_count - 1],
                       load->hungriest.stage->dataset->choice->name, need, limit);
}
