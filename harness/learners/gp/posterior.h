/* What the processes on features and with the exact kernel share: the fit by Cholesky's method, and the scoring. */
#ifndef LEARNERS_GP_POSTERIOR_H
#define LEARNERS_GP_POSTERIOR_H

#include "learners/gp/gp.h"
#include "learners/gp/likelihood.h"

double gp_target_mean(const sweep_stage *stage);
/* One row: the training targets less that mean. */
owned_matrix gp_centred_targets(const sweep_stage *stage);

/* The system of likelihood.h. Solving it replaces A with the factor L of A + noise I, and the row c with L^-1 c. */
typedef struct {
    owned_matrix a, c;
    bool is_primal;
} gp_system;

gp_form gp_form_of(const sweep_stage *stage, const gp_system *system);
/* Sets the result's noise, amplitude and training_nll, or its failure. */
void gp_solve(const sweep_stage *stage, gp_system *system, gp_result *result);
/* The last step of that, from c' (A + noise I)^-1 c and log det(A + noise I). */
void gp_finish_fit(const sweep_stage *stage, const gp_form *form, double explained, double log_determinant,
                   gp_result *result);
void gp_system_clear(gp_system *system);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gp_system, gp_system_clear)

/* `basis` has a row per point, and is destroyed: its features in the primal form, and in the dual its kernel values
 * with the training rows. There `variances` must come holding k(x, x). The means are for centred targets. */
void gp_predict(const gp_system *solved, double noise, rfb_matrix basis, double *means, double *variances);

/* Predicts for `count` processes at once, so that they share a pass over the rows. */
typedef struct {
    size_t count, block_rows, sum_count;
    const void *context;
    /* Fills a row of `means` and of `variances` for each process that has not failed. It may add to `sums`. */
    void (*predict)(const void *context, rfb_view x, rfb_matrix means, rfb_matrix variances, double *sums);
    double *totals; /* gains those `sum_count` sums over the test rows */
} gp_predictor;

/* Completes `count` results that have their noise and amplitude. */
void gp_score(const sweep_stage *stage, gp_predictor predictor, bool with_band, gp_result *results);

#endif
