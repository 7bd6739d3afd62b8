/* The data sets, splits and stages of a sweep. Each is made when a task needs it and freed when none does, so that
 * memory does not grow with their number. The first few are kept, so that a usual run makes each only once. */
#ifndef SWEEP_STAGE_CACHE_H
#define SWEEP_STAGE_CACHE_H

#include "config/config.h"
#include "measure/stage.h"
#include "sweep/notes.h"

typedef struct stage_cache stage_cache;

/* What `sigma: knn` finds is kept in `distances`, under keys that narrow `maker`. */
stage_cache *stage_cache_new(const sweep_config *config, size_t memory_limit, run_notes *distances,
                             journal_maker maker);
void stage_cache_free(stage_cache *cache);

/* Call for each data set in turn, before walking its stages. The result lasts until that walk ends. */
const dataset *stage_cache_load(stage_cache *cache, size_t index, GError **error);

/* Of the data sets loaded so far. */
typedef struct {
    size_t kept_bytes;  /* held from the start */
    size_t early_bytes; /* the part of those that is freed before any pass */
    size_t split_bytes; /* the most that each further split in use adds, with its data set if that is not kept */
    size_t most_splits; /* how many a walk uses at once */
} cache_footprint;

cache_footprint stage_cache_footprint(const stage_cache *cache);

/* Stages are numbered in the order of results.csv. */
typedef struct {
    size_t stage;
    /* Unless it is 0, the task runs on the stage at this multiple of its sigma. Tasks in a row with one factor share
     * that stage. */
    double factor;
    /* The caller's own. */
    size_t job, first_seed, end_seed;
} stage_task;

typedef struct {
    size_t first_stage, end_stage;
    size_t threads, slots;
    /* This many later stages get their first task early. It makes what their other tasks share, for which the slots
     * would otherwise all wait. At most the cache's `most_splits` less two. */
    size_t lookahead;
    bool is_first_visit; /* a later walk will want the stages again */
    void *context;
    /* Turns a task into the next of its stage, or returns false. At first its other fields are 0. One thread calls it
     * at a time. */
    bool (*next)(void *context, stage_task *task);
    bool (*run)(void *context, const sweep_stage *stage, const stage_task *task, GError **error);
} stage_walk;

/* Goes through the stages in order, running their tasks side by side.
 * An error stops it, and that of the earliest stage is returned. */
bool stage_cache_walk(stage_cache *cache, stage_walk walk, GError **error);

#endif
