/* Chooses a learner's penalty lambda on held-out training rows, and has it refitted on all of them. */
#ifndef LEARNERS_TUNER_H
#define LEARNERS_TUNER_H

#include "common/buffer.h"
#include "measure/pass.h"

typedef struct {
    bool solved;  /* if false, no lambda could be fitted */
    size_t index; /* of `lambda` among the candidates */
    double lambda;
    double validation_loss; /* the mean per row and output; NaN without validation rows */
    bool at_edge;           /* it is the least or the greatest lambda that could be fitted */
} lambda_choice;

/* For an option's `conflict`: says so if nothing could choose among the lambdas that `key` lists. */
char *lacks_validation_rows(const option_set *options, const char *key);

/* The training rows from `first` on are cut into `count` folds, which are held out in turn. Under `ridge.folds` they
 * cover all rows. Otherwise the stage's validation rows are the only fold, and without any the count is 0. */
typedef struct {
    size_t first, count;
} fold_layout;

/* A map that uses targets has seen those of all but the validation rows, so only they may judge it. `map` is NULL for
 * the exact kernel. */
fold_layout folds_of(const sweep_stage *stage, const rfb_map *map);
/* The same before the map is fitted, for estimates. */
fold_layout folds_of_pass(const sweep_pass *pass);

/* One fold, to be scored on. The fit uses the `first` training rows before it, and any after it. */
typedef struct {
    size_t fold, first;
    rfb_view x, targets;
} held_out_rows;

held_out_rows fold_rows(const sweep_stage *stage, fold_layout folds, size_t fold);
/* A copy of the rows that the fit uses, from a float64 view with a row per training row. */
owned_matrix rows_outside(rfb_view rows, const held_out_rows *held_out);

/* Several problems, such as the widths of a pass, may be tuned together so that they share a pass over the rows. */
typedef struct {
    const double *lambdas; /* ascending */
    size_t lambda_count, problem_count;
    void *context;
    /* `losses` comes zeroed, with a row per problem and an entry per lambda. Each gets the summed loss on the held-out
     * rows, or NaN if it cannot be fitted. This is called once per fold, in their order. */
    void (*validate)(void *context, const held_out_rows *held_out, double *losses);
    /* Fits all training rows at the lambda of this index. After false, the next best lambda is tried. */
    bool (*refit)(void *context, size_t problem, size_t lambda);
} tuning;

/* Fills a choice per problem. Of equal losses, the least lambda wins. `map` is as for folds_of. */
void tune(const sweep_stage *stage, const rfb_map *map, tuning job, lambda_choice *choices);

#endif
