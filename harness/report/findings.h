/* What the results say, in sentences that claim no more than the intervals support. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "stats/selection.h"
#include "stats/study.h"

/* Where one variant stands against the baseline. */
typedef struct {
    const char *label;
    interval change; /* a ratio, or a signed column's difference */
    contrast_order order;
    bool is_baseline, tied_at_floor;
    int place; /* the variant's, in the study */
} standing;

typedef struct {
    const study_panel *panel;
    column_id column;
    const char *subject;  /* the metric and D */
    const char *headline; /* which variant is best */
    const char *against;  /* static text: what the standings are set against */
    GArray *standings;    /* of the best few, in the config's order; empty without a baseline */
    size_t unlisted;
} finding;

/* Ranks the variants, or sets float32 against float64. The headline is NULL if there is nothing to say. */
finding *finding_new(const study *source, const study_panel *panel, column_id column, bool of_precisions);
void finding_free(finding *found);

/* One for each panel and metric, up to a limit. `left_out` counts the rest. */
GPtrArray *findings_of(const study *source, size_t *left_out);

/* Sentences on what limits the findings. `results` is the run before any selection. */
GPtrArray *cautions_of(const study *source, const run_results *results, const selection_choices *choices);

#endif
