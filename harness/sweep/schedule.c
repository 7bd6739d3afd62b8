#include "sweep/schedule.h"

#include "sweep/key.h"
#include "sweep/search_rounds.h"

/* Tiny passes are handed out and journalled together, in batches of a few milliseconds. */
static const double BATCH_COST = 6.4e7;

typedef struct {
    const sweep *run;
    variant_host *host;
    sweep_output *output;
    sweep_progress *progress;
    metric_phase phase;
    double threads;
} execution;

static size_t batch_size(const planned_stage *stage, const planned_job *job)
{
    /* The cost of other people's code is unknown. */
    bool built_in = stage->entrants[job->entrant].variant->entry->origin == ORIGIN_BUILT_IN;
    return built_in && job->phase == PHASE_MEASURE ? (size_t)MAX(BATCH_COST / job->cost, 1) : 1;
}

static bool next_batch(void *context, stage_task *task)
{
    const execution *state = context;
    const planned_stage *stage = &state->run->plan->stages[task->stage];
    size_t seed_count = state->run->plan->config->seed_count;
    for (; task->job < stage->job_count && !state->progress->stop; task->job++, task->end_seed = 0) {
        const planned_job *job = &stage->jobs[task->job];
        for (size_t seed = task->end_seed; job->phase == state->phase && seed < seed_count; seed++)
            if (sweep_is_pending(state->run, (pass_place){stage, job, seed})) {
                task->factor = job->factor;
                task->first_seed = seed;
                task->end_seed = MIN(seed + batch_size(stage, job), seed_count);
                return true;
            }
    }
    return false;
}

static void clear_finished(void *finished)
{
    g_byte_array_unref(((finished_pass *)finished)->records);
}

typedef struct {
    row_record *records; /* reused by each pass */
    GByteArray *entries; /* for the journal */
    GArray *finished;    /* for the ledger */
} batch_buffers;

static void keep_records(execution *state, pass_place place, const sweep_pass *pass, batch_buffers *buffers)
{
    g_autoptr(GByteArray) encoded = g_byte_array_new();
    records_encode(buffers->records, pass->width_count, encoded);
    bool failed = false;
    for (size_t i = 0; i < pass->width_count; i++) {
        failed |= buffers->records[i].status == ROW_FAILED;
        record_clear(&buffers->records[i]);
    }
    /* A failure stays out of the journal, so that the next run tries again. */
    if (!failed) {
        journal_key key = key_of_pass(place.job->key, pass->seed, pass->is_first, pass->drawn_digest);
        journal_entry_append(buffers->entries, &key, encoded->data, encoded->len);
    }
    /* An interruption may itself have caused it. */
    if (!failed || !state->progress->stop)
        g_array_append_vals(buffers->finished, &(finished_pass){place, g_steal_pointer(&encoded)}, 1);
}

static bool has_sigma(const sweep_plan *plan, pass_place place, GError **error)
{
    const planned_search *planned = plan_search(plan, place.stage, place.job->entrant);
    return !planned || place.job->factor > 0 || search_refuse(planned->search, error);
}

static void run_pass(execution *state, sweep_pass pass, pass_place place, batch_buffers *buffers)
{
    plan_set_seed(state->run->plan->config, place.stage, place.job, place.seed, &pass);
    const variant_choice *variant = place.stage->entrants[place.job->entrant].variant;
    g_autoptr(GError) error = NULL;
    if (!has_sigma(state->run->plan, place, &error) || !variant_host_draw(state->host, variant, &pass, &error)) {
        for (size_t i = 0; i < pass.width_count; i++) {
            record_init(&buffers->records[i]);
            record_fail(&buffers->records[i], error->message);
        }
        keep_records(state, place, &pass, buffers);
    } else if (!pass.drawn_digest || !ledger_recall(state->run->ledger, place, pass.drawn_digest)) {
        variant_host_measure(state->host, variant, &pass, buffers->records);
        keep_records(state, place, &pass, buffers);
    }
    variant_host_release(&pass);
}

void sweep_progress_add(sweep_progress *progress, size_t passes, double cost)
{
    progress->passes += passes;
    double before = progress->cost;
    while (!atomic_compare_exchange_weak(&progress->cost, &before, before + cost))
        ;
}

static bool run_batch(void *context, const sweep_stage *stage, const stage_task *task, GError **error)
{
    execution *state = context;
    const planned_stage *planned = &state->run->plan->stages[task->stage];
    pass_place place = {planned, &planned->jobs[task->job], task->first_seed};
    g_autofree row_record *records = g_new(row_record, place.job->width_count);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    g_autoptr(GArray) finished = g_array_new(false, false, sizeof(finished_pass));
    g_array_set_clear_func(finished, clear_finished);
    batch_buffers buffers = {records, entries, finished};
    g_auto(sweep_pass) pass = variant_pass(planned->entrants[place.job->entrant].variant->entry,
                                           plan_outline(state->run->plan->config, planned, stage, place.job));
    size_t passes = 0;
    for (; place.seed < task->end_seed && !state->progress->stop; place.seed++)
        if (sweep_is_pending(state->run, place)) {
            run_pass(state, pass, place, &buffers);
            passes++;
        }
    sweep_progress_add(state->progress, passes, (double)passes * place.job->cost / state->threads);
    return sweep_output_record(state->output, entries, finished, error);
}

bool sweep_execute(const sweep *run, sweep_budget budget, variant_host *host, sweep_output *output,
                   sweep_progress *progress, GError **error)
{
    if (!search_rounds_run(run, budget, host, output, progress, error))
        return false;
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++) {
        sweep_budget share = phase == PHASE_TIME ? (sweep_budget){.threads = 1, .slots = 1} : budget;
        execution state = {run, host, output, progress, phase, (double)share.threads};
        stage_walk walk = {
            .end_stage = run->plan->stage_count,
            .threads = share.threads,
            .slots = share.slots,
            .lookahead = share.lookahead,
            .context = &state,
            .next = next_batch,
            .run = run_batch,
        };
        if (plan_has_phase(run->plan->config, phase) && !stage_cache_walk(run->plan->cache, walk, error))
            return false;
    }
    return true;
}
