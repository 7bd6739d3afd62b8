#include "sweep/budget.h"

#include "common/address_space.h"
#include "common/error.h"
#include "common/machine.h"
#include "measure/metric.h"
#include "measure/spare_memory.h"

#include <math.h>
#include <stdint.h>

static double memory_alone(const planned_job *job)
{
    return (double)job->memory.per_stage + (double)job->memory.per_pass;
}

static void add_stage(const sweep *self, const planned_stage *stage, workload *load)
{
    size_t before = load->passes;
    for (const planned_job *job = stage->jobs; job < stage->jobs + stage->job_count; job++) {
        size_t pending = 0;
        for (size_t seed = 0; seed < self->plan->config->seed_count; seed++)
            pending += sweep_is_pending(self, (pass_place){stage, job, seed});
        if (pending == 0)
            continue;
        load->passes += pending;
        load->costs[job->phase] += (double)pending * job->cost;
        load->memory = memory_need_most(load->memory, job->memory);
        if (!load->hungriest.job || memory_alone(job) > memory_alone(load->hungriest.job))
            load->hungriest = (pass_place){stage, job};
    }
    for (const planned_search *planned = stage->searches; planned < stage->searches + stage->search_count; planned++)
        if (planned->is_pending) {
            load->probes += planned->search->typical_probes;
            load->costs[PHASE_MEASURE] += planned->search->typical_cost;
        }
    if (load->passes > before) {
        /* Under `tuned-each`, a stage is made once for each sigma that is chosen, and these are usually few. */
        const size_t typical_sigmas = 4;
        const sweep_config *config = self->plan->config;
        size_t most =
            config->kernels[stage->kernel].tuning == TUNING_EACH ? config->variant_count * config->width_count : 1;
        load->stages += most;
        load->stage_cost += (double)MIN(most, typical_sigmas) * stage->cost;
    }
}

static double fixed_bytes(const sweep_plan *plan)
{
    /* A row has a place in the ledger, a record and a journal key; an entrant has its lists of widths and its job. */
    const double row = 110, stage = 300, entrant = 200, entrant_width = 150;
    const sweep_config *config = plan->config;
    double per_row = row;
    for (metric_list metric = config->metrics; *metric; metric++)
        per_row += (*metric)->table ? (double)(*metric)->table->bytes_per_row : 0;
    double per_stage = stage + (double)plan->entrant_count * (entrant + entrant_width * (double)config->width_count);
    /* A search has a curve for each width, and the probes of a round. */
    const double search_width = 1500;
    double searches = 0;
    for (size_t i = 0; i < plan->stage_count; i++)
        searches += (double)(plan->stages[i].search_count * config->width_count) * search_width;
    return BUDGET_PROGRAM_BYTES + searches + (double)plan->row_count * per_row + (double)plan->stage_count * per_stage;
}

workload sweep_workload(const sweep *self)
{
    const sweep_plan *plan = self->plan;
    workload load = {.fixed_bytes = fixed_bytes(plan)};
    for (size_t first = 0; first < plan->stage_count; first += plan->config->kernel_count) {
        size_t before_split = load.passes + load.probes;
        for (size_t kernel = 0; kernel < plan->config->kernel_count; kernel++)
            add_stage(self, &plan->stages[first + kernel], &load);
        load.splits += load.passes + load.probes > before_split;
        load.most_passes_in_split = MAX(load.most_passes_in_split, load.passes + load.probes - before_split);
    }
    return load;
}

static double estimate(const workload *load, cache_footprint data, sweep_budget budget)
{
    double pass = (double)load->memory.per_pass, helper = (double)load->memory.per_helper;
    /* A slot that finds no pass left becomes a helper. */
    double threads = pass + (double)(budget.slots - 1) * fmax(pass, helper) +
                     (double)(budget.threads - budget.slots) * helper + (double)budget.threads * BUDGET_THREAD_BYTES;
    size_t stages = MIN(budget.slots + budget.lookahead, load->stages);
    size_t splits = MIN(stages, MIN(load->splits, data.most_splits));
    double working =
        (double)splits * (double)data.split_bytes + (double)stages * (double)load->memory.per_stage + threads;
    return load->fixed_bytes + (double)(data.kept_bytes - data.early_bytes) + fmax((double)data.early_bytes, working);
}

/* Gives up what is of least use. */
static void shrink(sweep_budget *budget, const workload *load)
{
    /* A slot is of more use than a helper, so it becomes one only where that halves its memory. */
    bool helpers_save = (double)load->memory.per_pass > 2 * (double)load->memory.per_helper + BUDGET_THREAD_BYTES;
    if (budget->lookahead > 0) {
        budget->lookahead--;
        return;
    }
    budget->held_back = true;
    if (budget->slots > 1 && (helpers_save || budget->slots == budget->threads))
        budget->slots--;
    else
        budget->threads--;
}

sweep_budget budget_choose(const workload *load, cache_footprint data, size_t threads, size_t memory_limit)
{
    size_t ready = MIN(load->passes + load->probes, data.most_splits * load->most_passes_in_split);
    sweep_budget budget = {threads, CLAMP(ready, 1, threads)};
    budget.lookahead = MIN(budget.slots - 1, data.most_splits - 2);
    while ((budget.bytes = estimate(load, data, budget)) > (double)memory_limit && budget.threads > 1)
        shrink(&budget, load);
    return budget;
}

sweep_budget budget_reserve(const workload *load, cache_footprint data, size_t threads, size_t memory_limit)
{
    sweep_budget budget = budget_choose(load, data, threads, memory_limit);
    size_t reserved = address_space_reserve_threads(budget.threads, budget.bytes);
    if (reserved < budget.threads) {
        budget = budget_choose(load, data, reserved, memory_limit);
        budget.held_back = true;
    }
    /* Half is left alone, since the limit is often all that the machine has free. */
    pass_set_spare_bytes((size_t)(fmax((double)memory_limit - budget.bytes, 0) / 2 / (double)budget.slots));
    return budget;
}

double budget_passes_cost(sweep_budget budget, const workload *load)
{
    return load->costs[PHASE_MEASURE] / (double)budget.threads + load->costs[PHASE_TIME];
}

double budget_seconds(sweep_budget budget, const workload *load)
{
    /* A stage's other passes wait for what they share, so only different stages prepare side by side. */
    double preparing = (double)CLAMP(load->stages, 1, budget.lookahead + 1);
    return (load->stage_cost / preparing + budget_passes_cost(budget, load)) / machine_flop_rate();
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
    const planned_job *job = load->hungriest.job;
    const stage_entrant *entrant = &load->hungriest.stage->entrants[job->entrant];
    g_autofree char *need = budget_format_bytes(budget.bytes), *limit = budget_format_bytes((double)memory_limit);
    return input_error(error,
                       "%s: %s at D = %zu on \"%s\" needs about %s of memory, and the limit is %s; lower D or "
                       "eval_points, ask for fewer metrics (some hold D x D matrices), or allow more memory",
                       entrant->variant->position, entrant->variant->entry->variant->name,
                       entrant->widths[job->first + job->width_count - 1], load->hungriest.stage->dataset->choice->name,
                       need, limit);
}
