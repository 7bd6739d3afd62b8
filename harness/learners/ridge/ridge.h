/* Ridge regression: its primal and dual forms, ridge with the exact kernel, and what they share. */
#ifndef LEARNERS_RIDGE_RIDGE_H
#define LEARNERS_RIDGE_RIDGE_H

#include "learners/learner.h"

typedef struct {
    const double *lambdas; /* ascending and distinct */
    size_t lambda_count;
    bool intercept;
} ridge_options;

/* The `ridge:` block of a config. */
extern const option_info ridge_option_table[];
ridge_options ridge_options_of(const option_set *options);

/* The primal form has an unknown per feature, and serves the pass's first `count` widths. primal_start sums the
 * rows, but for a lone fold, and primal_finish fills the fit. It returns false if the features are not finite. */
typedef struct primal_problem primal_problem;
size_t primal_width_count(const sweep_pass *pass);
primal_problem *primal_start(learner_fit *fit, size_t count);
bool primal_finish(primal_problem *problem);
void primal_free(primal_problem *problem);
memory_need primal_memory(const sweep_pass *pass, size_t count);
double primal_cost(const sweep_pass *pass, size_t count);

/* The moments of all training rows: the lower triangle of A'A for A = [Z, 1, Y - shift], from float64 products and with
 * a shift near the targets' mean. A finished problem lends its own if they are of that kind, and else gives NULL data.
 * primal_moments_new gives the same bits without any fit. */
rfb_view primal_moments(const primal_problem *problem);
owned_matrix primal_moments_new(const sweep_pass *pass, const rfb_map *map, size_t count);

/* The dual form has an unknown per training row, and serves the widths from number `first` on. */
bool dual_fit(learner_fit *fit, size_t first);
memory_need dual_memory(const sweep_pass *pass);
double dual_cost(const sweep_pass *pass, size_t first);

/* Destroys the lower triangle of `kernel`, which belongs to the first rows of `targets`. Each lambda gets an entry of
 * `solved`, and each lambda and column of `targets` a row of `duals` and an intercept: a score is that intercept plus
 * the duals times the kernel's values. */
void dual_solve(rfb_matrix kernel, rfb_view targets, ridge_options options, rfb_matrix duals, double *intercepts,
                bool *solved);
double dual_solve_cost(double rows, double lambdas, double outputs);

/* With the exact kernel. Fits the rows `fitted` at every lambda, and returns the scores of the rows x, with a group of
 * columns per lambda. exact_scores_at picks one group. */
owned_matrix exact_fit_and_score(const sweep_stage *stage, rfb_view fitted, rfb_view targets, rfb_view x, bool *solved);
rfb_view exact_scores_at(const sweep_stage *stage, rfb_matrix scores, size_t lambda);
/* Chooses among the lambdas that are `solved`, or among all for NULL. */
lambda_choice exact_tune(const sweep_stage *stage, const bool *solved);
/* For a stage with `ridge.folds`: the cross-validated RMSE on a sample of the training rows, or NaN. */
double exact_sample_error(const sweep_stage *stage);
memory_need exact_sample_memory(const sweep_stage *stage);
double exact_sample_cost(const sweep_stage *stage);
/* Of one fit, for these numbers of rows. */
double exact_bytes(const sweep_stage *stage, size_t fitted, size_t scored);
double exact_cost(const sweep_stage *stage, size_t fitted, size_t scored);

/* A score_reader whose context is the rfb_view of the targets, for scores with a group of columns per lambda. It adds
 * to a sum per lambda. */
void add_squared_errors(const void *context, size_t first, rfb_view scores, double *sums);
/* Sets the losses of the lambdas that were not solved to NaN. */
void rule_out_unsolved(const bool *solved, size_t count, double *losses);

#endif
