/* A variant under test, the small problems that it is set, and the two groups of checks. */
#ifndef VERIFY_TRIAL_H
#define VERIFY_TRIAL_H

#include "verify/findings.h"

#include <rffbench/map.h>

typedef struct {
    const rfb_variant *variant;
    rfb_settings settings;
    const rfb_kernel *kernel;
    const char *kernel_label;
    uint64_t seed; /* the master seed: all data and draws follow from it */
    bool biased;   /* whatever the variant declares */
    /* For a sampler, whose every fit starts a program: takes the place of rfb_map_fit. Else NULL. */
    rfb_map *(*costly_fit)(void *context, const rfb_problem *problem, rfb_error *error);
    void *context;
    const void *host_data; /* for each problem */
} verify_subject;

/* A bias below this share of the kernel's scale counts as none: it would take D = 10^8 to matter. */
#define NEGLIGIBLE_BIAS 1e-4

typedef struct {
    const verify_subject *subject;
    rfb_problem problem; /* in float64, with skewed training rows and their targets */
    rfb_description description;
    bool unbiased;
    rfb_rng rng;
} verify_trial;

/* Takes the first of `widths`, which ends with 0, that the variant accepts. If none, it returns false and
 * `description.declined` says why. Clear the trial either way. */
bool trial_init(verify_trial *trial, const verify_subject *subject, size_t dim, const size_t *widths);
void trial_clear(verify_trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(verify_trial, trial_clear)

uint64_t trial_next_seed(verify_trial *trial);
rfb_map *trial_fit(const verify_trial *trial, const rfb_problem *problem, rfb_error *error);

/* Rows like the training rows, about sigma apart. The caller frees the data. */
rfb_matrix trial_rows(verify_trial *trial, size_t count);
/* sqrt(k(x, x) k(y, y)), the unit of errors: 1 for a shift-invariant kernel. */
double kernel_scale(const rfb_kernel *kernel, const double *x, const double *y, size_t dim);

/* contract.c: adds a finding for each rule that applies, over several sizes and both precisions. If the variant accepts
 * none of them, it adds one OUTCOME_SKIP instead. BLAS must be set to one thread. */
void contract_check(const verify_subject *subject, GArray *findings);
/* estimator.c: adds findings on the bias, on the rate in D, and on the MSE beside that of independent paired features.
 */
void estimator_check(const verify_subject *subject, GArray *findings);

#endif
