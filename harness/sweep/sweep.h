/* A sweep as one process finds it: the plan, what a folder's journals already hold, and what is left to do. */
#ifndef SWEEP_SWEEP_H
#define SWEEP_SWEEP_H

#include "sweep/ledger.h"

enum { MOST_SHARDS = 100000 };

/* A share of the sweep. The shares follow from the config alone, so the processes need not talk. */
typedef struct {
    size_t index, count; /* a count of 0 means the whole sweep, not sharded */
} shard_choice;

/* From "I/N". */
bool shard_parse(const char *text, shard_choice *shard, GError **error);

/* Deals out `copies` items of each cost, the costliest first and each to the shard with the least so far, so no two
 * shards differ by more than the costliest item. Returns the shard of each item, cost by cost. */
guint32 *shard_deal(const double *costs, size_t cost_count, size_t copies, size_t shard_count);

typedef struct {
    char *folder;
    sweep_plan *plan;
    journal_index *journal;
    run_notes *notes;
    sweep_ledger *ledger;
    shard_choice shard;
    guint32 *shard_of; /* from shard_plan, or NULL */
    size_t pending_searches;
    gint64 started; /* microseconds since 1970 */
} sweep;

/* Reads and checks all input, and writes nothing. A NULL folder means results/<config name>. The config
 * must outlive the result. */
sweep *sweep_open(const sweep_config *config, const char *folder, shard_choice shard, plan_options options,
                  GError **error);
void sweep_free(sweep *self);

/* Whether the pass is in this process's share and still to run. */
bool sweep_is_pending(const sweep *self, pass_place place);
/* For each shard, whether any of its passes is still to run. */
bool *sweep_unfinished_shards(const sweep *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

#endif
