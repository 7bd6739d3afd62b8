#include "sweep/sweep.h"

#include "sweep/budget.h"
#include "sweep/folder.h"
#include "sweep/key.h"
#include "sweep/manifest.h"

/* Only the run.json of version 0.1 says how it made its keys. A note outlasts that file. */
static bool find_maker_0_1(const sweep *self, journal_key *maker)
{
    static const journal_key NOTE = {.settings = "maker of 0.1"};
    if (run_notes_find(self->notes, &NOTE, maker, sizeof *maker))
        return true;
    json_auto_t *manifest = manifest_read(self->folder);
    if (!key_of_maker_0_1(manifest, maker))
        return false;
    run_notes_add(self->notes, &NOTE, maker, sizeof *maker);
    return true;
}

sweep *sweep_open(const sweep_config *config, const char *folder, shard_choice shard, plan_options options,
                  GError **error)
{
    g_autoptr(sweep) self = g_new(sweep, 1);
    *self = (sweep){folder ? g_strdup(folder) : g_build_filename("results", config->name, NULL),
                    .journal = journal_index_new(), .shard = shard, .started = g_get_real_time()};
    g_autofree char *journals = run_folder_journals(self->folder);
    if (!run_folder_check(self->folder, config, error) || !journal_index_add_folder(self->journal, journals, error) ||
        !(self->notes = run_notes_open(journals, error)))
        return NULL;
    journal_key maker_0_1;
    plan_history history = {self->journal, self->notes, find_maker_0_1(self, &maker_0_1) ? &maker_0_1 : NULL};
    if (!(self->plan = sweep_plan_new(config, options, history, error)))
        return NULL;
    self->ledger = ledger_new(self->plan, self->journal);
    if (shard.count)
        self->shard_of = shard_plan(self->plan, shard.count);
    return g_steal_pointer(&self);
}

void sweep_free(sweep *self)
{
    g_clear_pointer(&self->ledger, ledger_free);
    g_clear_pointer(&self->plan, sweep_plan_free);
    g_clear_pointer(&self->notes, run_notes_free);
    journal_index_free(self->journal);
    g_free(self->shard_of);
    g_free(self->folder);
    g_free(self);
}

static size_t shard_of(const sweep *self, pass_place place)
{
    const sweep_plan *plan = self->plan;
    size_t unit = (size_t)(place.stage - plan->stages) * plan->units_per_stage + place.series->unit;
    return self->shard_of ? self->shard_of[unit * plan->config->seed_count + place.seed] : 0;
}

bool sweep_is_pending(const sweep *self, pass_place place)
{
    return shard_of(self, place) == self->shard.index && !ledger_has_pass(self->ledger, place);
}

static double memory_alone(const pass_series *series)
{
    return (double)series->memory.per_stage + (double)series->memory.per_pass;
}

static void add_stage(const sweep *self, const planned_stage *stage, workload *load)
{
    for (const pass_series *series = stage->series; series < stage->series + stage->series_count; series++) {
        size_t pending = 0;
        for (size_t seed = 0; seed < self->plan->config->seed_count; seed++)
            pending += sweep_is_pending(self, (pass_place){stage, series, seed});
        if (pending == 0)
            continue;
        load->passes += pending;
        load->costs[series->phase] += (double)pending * series->cost;
        load->memory.per_stage = MAX(load->memory.per_stage, series->memory.per_stage);
        load->memory.per_pass = MAX(load->memory.per_pass, series->memory.per_pass);
        load->memory.per_helper = MAX(load->memory.per_helper, series->memory.per_helper);
        if (!load->hungriest.series || memory_alone(series) > memory_alone(load->hungriest.series))
            load->hungriest = (pass_place){stage, series};
    }
}

static double fixed_bytes(const sweep_plan *plan)
{
    /* A row has a place in the ledger, a record and a journal key; a unit has its lists of widths and its series. */
    const double row = 100, profile = 2000, stage = 300, unit = 200, unit_width = 150;
    const sweep_config *config = plan->config;
    double per_row = row + (config->metrics & metric_bit(METRIC_PROFILE) ? profile : 0);
    double per_stage = stage + (double)plan->units_per_stage * (unit + unit_width * (double)config->width_count);
    return BUDGET_PROGRAM_BYTES + (double)plan->row_count * per_row + (double)plan->stage_count * per_stage;
}

workload sweep_workload(const sweep *self)
{
    const sweep_plan *plan = self->plan;
    workload load = {.fixed_bytes = fixed_bytes(plan)};
    for (size_t first = 0; first < plan->stage_count; first += plan->config->kernel_count) {
        size_t before_split = load.passes;
        for (size_t kernel = 0; kernel < plan->config->kernel_count; kernel++) {
            size_t before_stage = load.passes;
            add_stage(self, &plan->stages[first + kernel], &load);
            load.stages += load.passes > before_stage;
            load.stage_cost += load.passes > before_stage ? plan->stages[first + kernel].cost : 0;
        }
        load.splits += load.passes > before_split;
        load.most_passes_in_split = MAX(load.most_passes_in_split, load.passes - before_split);
    }
    return load;
}

bool *sweep_unfinished_shards(const sweep *self)
{
    const sweep_plan *plan = self->plan;
    bool *unfinished = g_new0(bool, MAX(self->shard.count, 1));
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++)
        for (size_t i = 0; i < stage->series_count; i++)
            for (pass_place place = {stage, &stage->series[i]}; place.seed < plan->config->seed_count; place.seed++)
                unfinished[shard_of(self, place)] |= !ledger_has_pass(self->ledger, place);
    return unfinished;
}
