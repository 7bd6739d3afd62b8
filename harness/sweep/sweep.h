/* A sweep as one process finds it: the plan, what a folder's journals already hold, and what is left to do. */
#ifndef SWEEP_SWEEP_H
#define SWEEP_SWEEP_H

#include "sweep/ledger.h"
#include "sweep/shard.h"

typedef struct {
    char *folder;
    sweep_plan *plan;
    journal_index *journal;
    run_notes *notes;
    sweep_ledger *ledger;
    shard_choice shard;
    guint32 *shard_of; /* from shard_plan, or NULL */
    gint64 started;    /* microseconds since 1970 */
} sweep;

/* Reads and checks all input, and writes nothing. A NULL folder means results/<config name>. The config
 * must outlive the result. */
sweep *sweep_open(const sweep_config *config, const char *folder, shard_choice shard, plan_options options,
                  GError **error);
void sweep_free(sweep *self);

/* Whether the pass is in this process's share and still to run. */
bool sweep_is_pending(const sweep *self, pass_place place);

typedef struct {
    size_t passes, stages, splits; /* pending, or with something pending */
    size_t most_passes_in_split;
    double costs[PHASE_COUNT], stage_cost;
    double fixed_bytes;   /* the program, the plan and the records */
    memory_need memory;   /* the most that any pass needs */
    pass_place hungriest; /* the pass that needs the most */
} workload;

workload sweep_workload(const sweep *self);
/* For each shard, whether any of its passes is still to run. */
bool *sweep_unfinished_shards(const sweep *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

#endif
