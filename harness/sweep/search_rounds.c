#include "sweep/search_rounds.h"

typedef struct {
    const sweep *run;
    probe_source source;
    sweep_output *output;
    sweep_progress *progress;
    double threads;
} search_round;

/* A task's `job` is a search, and its seeds are a range of one probe. */
static bool next_probe(void *context, stage_task *task)
{
    const search_round *state = context;
    const planned_stage *stage = &state->run->plan->stages[task->stage];
    for (; task->job < stage->search_count && !state->progress->stop; task->job++, task->end_seed = 0) {
        const planned_search *planned = &stage->searches[task->job];
        if (planned->is_pending && task->end_seed < planned->search->probe_count) {
            task->first_seed = task->end_seed++;
            return true;
        }
    }
    return false;
}

static bool run_probe(void *context, const sweep_stage *base, const stage_task *task, GError **error)
{
    const search_round *state = context;
    sigma_search *search = state->run->plan->stages[task->stage].searches[task->job].search;
    g_autoptr(GByteArray) entries = g_byte_array_new();
    g_autoptr(GArray) no_rows = g_array_new(false, false, sizeof(finished_pass));
    search_probe(search, task->first_seed, base, state->source, entries);
    sweep_progress_add(state->progress, 0,
                       search->typical_cost / (double)MAX(search->typical_probes, 1) / state->threads);
    return sweep_output_record(state->output, entries, no_rows, error);
}

/* Returns whether any search has another round. */
static bool advance_searches(const sweep_plan *plan)
{
    bool goes_on = false;
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++)
        for (const planned_search *planned = stage->searches; planned < stage->searches + stage->search_count;
             planned++)
            if (planned->is_pending && !planned->search->is_done) {
                search_advance(planned->search);
                goes_on |= !planned->search->is_done;
            }
    return goes_on;
}

static bool next_searched_stage(void *context, stage_task *task)
{
    const search_round *state = context;
    const planned_stage *stage = &state->run->plan->stages[task->stage];
    bool was_searched = false;
    for (size_t i = 0; i < stage->search_count; i++)
        was_searched |= stage->searches[i].is_pending;
    return was_searched && task->job++ == 0;
}

static bool plan_again(void *context, const sweep_stage *base, const stage_task *task, GError **error)
{
    const search_round *state = context;
    planned_stage *stage = &state->run->plan->stages[task->stage];
    if (!plan_list_jobs(state->run->plan, stage, base, error))
        return false;
    ledger_recall_stage(state->run->ledger, stage);
    return true;
}

bool search_rounds_run(const sweep *run, sweep_budget budget, variant_host *host, sweep_output *output,
                       sweep_progress *progress, GError **error)
{
    const sweep_plan *plan = run->plan;
    if (run->pending_searches == 0)
        return true;
    probe_source source = {run->journal, plan->program_key.maker, plan->reuses_other_builds, host};
    search_round state = {run, source, output, progress, (double)budget.threads};
    stage_walk walk = {
        .end_stage = plan->stage_count,
        .threads = budget.threads,
        .slots = budget.slots,
        .is_first_visit = true,
        .context = &state,
        .next = next_probe,
        .run = run_probe,
    };
    do {
        if (!stage_cache_walk(plan->cache, walk, error))
            return false;
        /* An interrupted round lacks probes, so it may choose nothing. */
        if (progress->stop)
            return true;
    } while (advance_searches(plan));
    walk.next = next_searched_stage;
    walk.run = plan_again;
    return stage_cache_walk(plan->cache, walk, error);
}
