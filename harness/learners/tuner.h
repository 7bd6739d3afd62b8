/* Chooses a learner's penalty lambda on the stage's validation rows, and has it refitted on all training rows. */
#ifndef LEARNERS_TUNER_H
#define LEARNERS_TUNER_H

#include "measure/stage.h"

typedef struct {
    bool solved;  /* if false, no lambda could be fitted */
    size_t index; /* of `lambda` among the candidates */
    double lambda;
    double validation_loss; /* the mean per row and output; NaN without validation rows */
    bool at_edge;           /* it is the least or the greatest lambda that could be fitted */
} lambda_choice;

/* Training rows that a fit leaves out, to be scored on. The fit uses the `first` rows before them. */
typedef struct {
    size_t first;
    rfb_view x, targets;
} held_out_rows;

/* Several problems, such as the widths of a pass, may be tuned together so that they share a pass over the rows. */
typedef struct {
    const double *lambdas; /* ascending */
    size_t lambda_count, problem_count;
    void *context;
    /* `losses` comes zeroed, with a row per problem and an entry per lambda. Each gets the summed loss on the held-out
     * rows, or NaN if it cannot be fitted. This is not called for a stage without validation rows. */
    void (*validate)(void *context, const held_out_rows *held_out, double *losses);
    /* Fits all training rows at the lambda of this index. After false, the next best lambda is tried. */
    bool (*refit)(void *context, size_t problem, size_t lambda);
} tuning;

/* Fills a choice per problem. Of equal losses, the least lambda wins. */
void tune(const sweep_stage *stage, tuning job, lambda_choice *choices);

#endif
