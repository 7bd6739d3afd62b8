/* Chooses a kernel's or a variant's parameters by validation error, for the columns that compare predictions. */
#ifndef STATS_SELECTION_H
#define STATS_SELECTION_H

#include "results/results.h"

typedef struct {
    GString *csv; /* the text of selected.csv */
    size_t count;
    size_t at_edge;      /* choices of the least or greatest number tried */
    bool exact_left_out; /* the results lack the validation errors that choose the exact kernel's parameters */
} selection_choices;

/* Within each split, variant and D, the values with the least mean validation error over seeds win, for each
 * learner's columns by that learner's own validation column. The winners'
 * predictions move to cells whose parameters read `name=selected`, and the losers' are dropped. All else is copied.
 * The first learner's winners bring a copy of their costs, so that their errors can be set against time. `names` ends
 * with NULL. */
run_results *selection_apply(const run_results *results, const char *const *names, selection_choices *choices,
                             GError **error);

bool selection_covers(column_id column);
/* The parameters as they read after selection. Interned. */
const char *selection_params(const char *params, const char *const *names);

#endif
