#include "sweep/sweep.h"

#include "common/error.h"
#include "sweep/folder.h"
#include "sweep/migration.h"

#include <stdlib.h>

bool shard_parse(const char *text, shard_choice *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index, count;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &index, NULL))
        return input_error(error, "--shard takes I/N, with I from 0 to N - 1 and N up to %d, such as 0/4; not \"%s\"",
                           MOST_SHARDS, text);
    *shard = (shard_choice){index, count};
    return true;
}

typedef struct {
    double cost;
    size_t index;
} ranked;

/* Ties go by index, so that every machine deals alike. */
static int cheaper_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const ranked *first = a, *second = b;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

guint32 *shard_deal(const double *costs, size_t cost_count, size_t copies, size_t shard_count)
{
    g_autofree ranked *order = g_new(ranked, cost_count);
    for (size_t i = 0; i < cost_count; i++)
        order[i] = (ranked){costs[i], i};
    qsort_r(order, cost_count, sizeof *order, cheaper_first, NULL);

    g_autofree ranked *loads = g_new(ranked, shard_count);
    g_autoptr(GSequence) shards = g_sequence_new(NULL);
    for (size_t i = 0; i < shard_count; i++) {
        loads[i] = (ranked){0, i};
        g_sequence_append(shards, &loads[i]);
    }
    guint32 *dealt = g_new(guint32, cost_count * copies);
    for (size_t i = cost_count; i-- > 0;)
        for (size_t copy = 0; copy < copies; copy++) {
            GSequenceIter *least = g_sequence_get_begin_iter(shards);
            ranked *load = g_sequence_get(least);
            dealt[order[i].index * copies + copy] = (guint32)load->index;
            load->cost += order[i].cost;
            g_sequence_sort_changed(least, cheaper_first, NULL);
        }
    return dealt;
}

static bool is_tuned_each(const sweep_plan *plan, const planned_stage *stage)
{
    return plan->config->kernels[stage->kernel].tuning == TUNING_EACH;
}

/* Under `tuned-each`, a variant's passes on a stage all go to one shard, so that only that one searches. Their own
 * costs depend on what the search finds, so the search's cost stands in for them. */
static void deal_searches(const sweep_plan *plan, size_t shard_count, guint32 *shards)
{
    const sweep_config *config = plan->config;
    size_t count = plan->stage_count * config->variant_count, passes = config->precision_count * config->seed_count;
    g_autofree double *costs = g_new0(double, count);
    for (size_t i = 0; i < count; i++) {
        const planned_stage *stage = &plan->stages[i / config->variant_count];
        if (is_tuned_each(plan, stage))
            costs[i] = stage->searches[i % config->variant_count].search->typical_cost;
    }
    g_autofree guint32 *dealt = shard_deal(costs, count, 1, shard_count);
    for (size_t i = 0; i < count * passes; i++)
        if (costs[i / passes] > 0)
            shards[i] = dealt[i / passes];
}

/* The shard of each pass, by stage, entrant and seed. */
static guint32 *shard_plan(const sweep_plan *plan, size_t shard_count)
{
    size_t count = plan->stage_count * plan->entrant_count;
    g_autofree double *costs = g_new0(double, count);
    for (size_t i = 0; i < plan->stage_count; i++)
        for (size_t j = 0; j < plan->stages[i].job_count && !is_tuned_each(plan, &plan->stages[i]); j++) {
            const planned_job *job = &plan->stages[i].jobs[j];
            costs[i * plan->entrant_count + job->entrant] += job->cost;
        }
    guint32 *shards = shard_deal(costs, count, plan->config->seed_count, shard_count);
    deal_searches(plan, shard_count, shards);
    return shards;
}

/* A shard finishes only the searches that its own passes wait for. */
static void mark_pending_searches(sweep *self, const planned_stage *stage)
{
    for (size_t i = 0; stage->search_count > 0 && i < stage->job_count; i++)
        for (pass_place place = {stage, &stage->jobs[i]}; place.seed < self->plan->config->seed_count; place.seed++)
            plan_search(self->plan, stage, place.job->entrant)->is_pending |= sweep_is_pending(self, place);
    for (planned_search *planned = stage->searches; planned < stage->searches + stage->search_count; planned++) {
        planned->is_pending = !planned->search->is_done && (planned->is_pending || !self->shard.count);
        self->pending_searches += planned->is_pending;
    }
}

sweep *sweep_open(const sweep_config *config, const char *folder, shard_choice shard, plan_options options,
                  GError **error)
{
    g_autoptr(sweep) self = g_new(sweep, 1);
    *self = (sweep){folder ? g_strdup(folder) : run_folder_default(config), .journal = journal_index_new(),
                    .shard = shard, .started = g_get_real_time()};
    g_autofree char *journals = run_folder_journals(self->folder);
    if (!run_folder_check(self->folder, config, error) || !journal_index_add_folder(self->journal, journals, error) ||
        !(self->notes = run_notes_open(journals, error)))
        return NULL;
    json_auto_t *manifest = manifest_read(self->folder);
    journal_key maker_0_1;
    bool ran_0_1 = migration_find_maker(manifest, self->notes, &maker_0_1);
    plan_history history = {self->journal, self->notes, ran_0_1 ? &maker_0_1 : NULL};
    if (!(self->plan = sweep_plan_new(config, options, history, error)))
        return NULL;
    self->ledger = ledger_new(self->plan, self->journal);
    if (shard.count)
        self->shard_of = shard_plan(self->plan, shard.count);
    for (size_t i = 0; i < self->plan->stage_count; i++)
        mark_pending_searches(self, &self->plan->stages[i]);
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
    size_t entrant = (size_t)(place.stage - plan->stages) * plan->entrant_count + place.job->entrant;
    return self->shard_of ? self->shard_of[entrant * plan->config->seed_count + place.seed] : 0;
}

bool sweep_is_pending(const sweep *self, pass_place place)
{
    return shard_of(self, place) == self->shard.index && !ledger_has_pass(self->ledger, place);
}

bool *sweep_unfinished_shards(const sweep *self)
{
    const sweep_plan *plan = self->plan;
    bool *unfinished = g_new0(bool, MAX(self->shard.count, 1));
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++)
        for (size_t i = 0; i < stage->job_count; i++)
            for (pass_place place = {stage, &stage->jobs[i]}; place.seed < plan->config->seed_count; place.seed++)
                unfinished[shard_of(self, place)] |= !ledger_has_pass(self->ledger, place);
    return unfinished;
}
