/* Every pass that a config asks for. Making the plan reads all input, so bad input is refused before any work. */
#ifndef SWEEP_PLAN_H
#define SWEEP_PLAN_H

#include "sweep/grid.h"
#include "sweep/notes.h"
#include "sweep/search.h"
#include "sweep/stage_cache.h"

#include <jansson.h>

typedef struct {
    const dataset_choice *choice;
    dataset_task task;
    char *target, *digest, *summary;
    const char *scaling;
    size_t dim, train_rows, test_rows;
    width_grid widths;
    size_t first_row, first_stage;
} planned_dataset;

/* One pass for each seed. */
typedef struct {
    size_t entrant;            /* among its stage's */
    size_t first, width_count; /* a range of the entrant's widths */
    metric_phase phase;
    double factor; /* of its stage's sigma, once a search has chosen one; else 0 */
    double cost;   /* of each pass */
    memory_need memory;
    journal_key key;     /* zeros while it lacks a tuned sigma */
    journal_key key_0_1; /* as version 0.1 filed it, if its work is to be reused; or zeros */
} planned_job;

typedef struct {
    sigma_search *search;
    bool is_pending; /* this process has to finish it; see sweep_open */
} planned_search;

typedef struct {
    const planned_dataset *dataset;
    size_t split, kernel; /* indices */
    size_t first_row;
    double sigma, rule_distance; /* before any tuning; see plan_sigma */
    double cost;                 /* of what its passes share */
    size_t eval_rows;
    bool eval_in_sample;
    const metric_info **unmet;        /* a metric_list of those that do not apply */
    bool has_first_only[PHASE_COUNT]; /* a metric applies that is only for the first split and seed */
    stage_entrant *entrants;          /* for each variant and precision */
    planned_job *jobs;                /* by factor, and the costliest first, so that a run ends on short ones */
    size_t job_count;
    planned_search *searches; /* one for `sigma: tuned`, and one per variant for `tuned-each` */
    size_t search_count;
} planned_stage;

typedef struct {
    const sweep_config *config;
    stage_cache *cache;
    char *program_digest;
    json_t *maker;
    journal_key program_key;
    bool reuses_other_builds;
    planned_dataset *datasets;
    planned_stage *stages;
    size_t stage_count, entrant_count, row_count;
} sweep_plan;

typedef struct {
    size_t threads, memory_limit;
    void (*on_dataset)(const planned_dataset *data); /* hears of each as it is loaded; may be NULL */
    bool reuses_other_builds;
} plan_options;

/* What earlier runs left in the folder. */
typedef struct {
    const journal_index *journal;
    run_notes *notes;             /* must outlive the plan */
    const journal_key *maker_0_1; /* NULL unless version 0.1 ran there */
} plan_history;

sweep_plan *sweep_plan_new(const sweep_config *config, plan_options options, plan_history history, GError **error);
void sweep_plan_free(sweep_plan *plan);

/* Lists the stage's jobs anew, with the sigmas that its searches have chosen so far. `base` is the stage itself. */
bool plan_list_jobs(const sweep_plan *plan, planned_stage *stage, const sweep_stage *base, GError **error);
/* The search that chooses the entrant's sigma, or NULL. */
planned_search *plan_search(const sweep_plan *plan, const planned_stage *stage, size_t entrant);
/* The sigma of the entrant's rows at this index of the width grid. NaN where tuning has chosen none. */
double plan_sigma(const sweep_plan *plan, const planned_stage *stage, size_t entrant, size_t width);

static inline bool plan_has_phase(const sweep_config *config, metric_phase phase)
{
    return config->phase_metrics[phase][0] != NULL;
}

/* The row of results.csv, from 0. `width` and `seed` are indices into the grid and the config. */
static inline size_t plan_row(const sweep_plan *plan, const planned_stage *stage, size_t entrant, size_t width,
                              size_t seed)
{
    return stage->first_row + (entrant * stage->dataset->widths.count + width) * plan->config->seed_count + seed;
}

static inline bool plan_is_first(const planned_stage *stage, size_t seed)
{
    return stage->split == 0 && seed == 0;
}

/* The variant_outline of the job's first pass. `made` is the planned stage itself, from the cache. */
sweep_pass plan_outline(const sweep_config *config, const planned_stage *stage, const sweep_stage *made,
                        const planned_job *job);
/* Turns a pass of the job into that of another of the config's seeds. */
void plan_set_seed(const sweep_config *config, const planned_stage *stage, const planned_job *job, size_t seed,
                   sweep_pass *pass);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_plan, sweep_plan_free)

#endif
