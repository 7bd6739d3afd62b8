/* One row of results.csv, rebuilt from its config: the same data, stage and pass that `run` uses. */
#ifndef MODEL_ROW_H
#define MODEL_ROW_H

#include "learners/learner.h"
#include "sweep/search.h"

#include <jansson.h>

typedef struct {
    size_t memory_limit;
    const sweep_config *config;
    const dataset_choice *dataset;
    const kernel_choice *kernel;
    dataset *data;
    width_grid widths;
    data_split *split;
    sweep_stage *stage;
    stage_entrant entrant;
    sweep_pass pass; /* may serve larger widths too */
    size_t width, width_index;
    sigma_search *search;   /* NULL unless sigma is tuned */
    rfb_map *map;           /* after sweep_row_fit */
    const learner *learner; /* after sweep_row_choose_learner */
} sweep_row;

/* The row that `where` names or, if that is NULL, the one at `number`, from 1. A skipped row is an error. The config
 * must outlive the row. */
sweep_row *sweep_row_open(const sweep_config *config, uint64_t number, const char *where, size_t memory_limit,
                          GError **error);
void sweep_row_free(sweep_row *row);

/* The learner of this name or, for NULL, the first whose metric the config measures here, or else ridge. */
bool sweep_row_choose_learner(sweep_row *row, const char *name, GError **error);
/* Lowers `*threads` until the row's map and `metrics` fit in memory, and refuses if they would not on one. */
bool sweep_row_check_memory(const sweep_row *row, metric_list metrics, size_t *threads, GError **error);
/* Call before fitting. Where sigma is tuned, it repeats the run's search and moves the stage and pass to that sigma. It
 * saves the work that the config's own folder, or its default folder of results, holds. */
bool sweep_row_tune(sweep_row *row, const variant_registry *registry, GError **error);
/* Runs the sampler, if the variant is one, and fits the pass's map. */
bool sweep_row_fit(sweep_row *row, const variant_registry *registry, GError **error);

/* The row and what it resolved to, under the names of results.csv, with the class names as `classes`. */
json_t *sweep_row_json(const sweep_row *row);
/* The row in one line. */
char *sweep_row_label(const sweep_row *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_row, sweep_row_free)

#endif
