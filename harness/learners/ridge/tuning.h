/* The two ways to fit a pass's widths, and the choice of lambda that they share. Each returns false if the features are
 * not finite. */
#ifndef LEARNERS_RIDGE_TUNING_H
#define LEARNERS_RIDGE_TUNING_H

#include "learners/ridge/ridge.h"

/* From D x D sums over streamed rows, for the first `count` widths. */
bool ridge_fit_primal(const sweep_pass *pass, const rfb_map *map, size_t count, const side_job *meanwhile,
                      ridge_model *models);
/* From the n x n products of held features, for the widths from number `first` on. */
bool ridge_fit_dual(const sweep_pass *pass, const rfb_map *map, size_t first, ridge_model *models);

/* A score_reader whose context is the rfb_view of the targets. It adds to a sum for each lambda. */
void add_squared_errors(const void *context, size_t first, rfb_view scores, double *sums);
/* Turns each lambda's sum into its validation MSE, or NaN where it is ruled out. */
void finish_validation(const sweep_stage *stage, const bool *usable, double *errors);

/* The model on all training rows for the best lambda that can be solved. `errors` is NULL without validation rows, and
 * is destroyed. */
typedef ridge_model ridge_solver(const void *context, size_t width, double lambda);
ridge_model refit_best(const ridge_options *options, double *errors, ridge_solver *solve, const void *context,
                       size_t width);

#endif
