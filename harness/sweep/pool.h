/* The data sets, splits and stages of a sweep. Each is made when a task needs it and freed when none does, so that
 * memory does not grow with their number. The first few are kept, so that a usual run makes each only once. */
#ifndef SWEEP_POOL_H
#define SWEEP_POOL_H

#include "measure/stage.h"
#include "sweep/notes.h"

typedef struct stage_pool stage_pool;

/* What `sigma: knn` finds is kept in `distances`, under keys that narrow `maker`. */
stage_pool *stage_pool_new(const sweep_config *config, size_t memory_limit, run_notes *distances, journal_key maker);
void stage_pool_free(stage_pool *pool);

/* Call for each data set in turn, before walking its stages. The result lasts until that walk ends. */
const dataset *stage_pool_load(stage_pool *pool, size_t index, GError **error);

/* Of the data sets loaded so far. */
typedef struct {
    size_t kept_bytes;  /* held from start to end */
    size_t split_bytes; /* the most that each further split in use adds, with its data set if that is not kept */
    size_t most_splits; /* how many a walk uses at once */
} pool_footprint;

pool_footprint stage_pool_footprint(const stage_pool *pool);

/* Stages are numbered in the order of results.csv. Holding one waits while too many splits are in use. */
void stage_pool_hold(stage_pool *pool, size_t index);
/* Makes a stage that is held, unless it is made already. Threads may ask at once. */
const sweep_stage *stage_pool_get(stage_pool *pool, size_t index, GError **error);
/* After a first visit, a later walk will want the stage again. */
void stage_pool_release(stage_pool *pool, size_t index, bool is_first_visit);

#endif
