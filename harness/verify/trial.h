/* A variant under test, the problems that it is set, and the three groups of checks. */
#ifndef VERIFY_TRIAL_H
#define VERIFY_TRIAL_H

#include "verify/findings.h"

#include <rffbench/map.h>

/* A built-in whose MSE the variant is held to. */
typedef struct {
    char name[32]; /* empty if there is none */
    rfb_settings settings;
} reference_variant;

/* What the command line asks for. It goes to a worker as it is. */
typedef struct {
    uint64_t seed;  /* the master seed: all data and draws follow from it */
    size_t fits;    /* at each narrow size; 0 for the default */
    size_t max_dim; /* of the large sizes */
    size_t memory;  /* in bytes */
    bool biased;    /* whatever the variant declares */
    bool high_mse;  /* an MSE that is far above independent sampling's, or that stops falling, is expected */
    reference_variant like;
} verify_options;

typedef struct {
    const rfb_variant *variant;
    rfb_settings settings;
    const rfb_kernel *kernel;
    const char *kernel_label;
    verify_options options;
    size_t default_fits;
    /* For a sampler, whose every fit starts a program: takes the place of rfb_map_fit. Else NULL. */
    rfb_map *(*costly_fit)(void *context, const rfb_problem *problem, rfb_error *error);
    void *context;
    const void *host_data; /* for each problem */
    /* subject_classify fills the rest. A sampler or a Python class does not declare the last two. */
    bool unbiased, learns_kernel;
    bool adapts, draws; /* its features change with the training rows, and with the seed */
} verify_subject;

/* For a variant that keeps the contract. */
void subject_classify(verify_subject *subject);
size_t subject_fits(const verify_subject *subject);
/* How many times the default effort --fits asks for, rounded up. */
size_t subject_rounds(const verify_subject *subject);

/* The chance that a right variant fails on one kernel, if Student's t holds. Every test's level is a share of it. */
#define FALSE_ALARM_LEVEL 6e-4
/* Whether a one-sided t test puts the values' mean above 0. */
bool mean_is_positive(const double *values, size_t count, double level);
/* Standard errors by which a bias must pass a threshold to be found nine times in ten. */
#define POWER_MARGIN 1.28

#define HIGH_MSE_ADVICE "if that is expected, say --high-mse"

/* A bias below this share of the kernel's scale counts as none: it would take D = 10^8 to matter. */
#define NEGLIGIBLE_BIAS 1e-4

typedef struct {
    const verify_subject *subject;
    rfb_problem problem; /* in float64, with skewed training rows and their targets */
    rfb_description description;
    bool unbiased;
    rfb_rng rng;
    rfb_matrix basis; /* if it has data, rows are combinations of its rows */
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
/* From now on, rows lie in a random subspace of `dims` dimensions that involves every coordinate. */
void trial_flatten_rows(verify_trial *trial, size_t dims);
/* Adds training rows, until there are enough to choose `width` landmarks from. */
void trial_grow_rows(verify_trial *trial, size_t width);
/* Notes the biases that these fits would probably have found: at one pair, and at every pair alike. */
void trial_report_missed_bias(const verify_trial *trial, GArray *findings, size_t width, size_t fits, double at_one,
                              double at_all);

/* Scales a vector to `length` times sigma, in the kernel's norm. */
void kernel_set_length(const rfb_kernel *kernel, double *vector, size_t dim, double length);
/* sqrt(k(x, x) k(y, y)), the unit of errors: 1 for a shift-invariant kernel. */
double kernel_scale(const rfb_kernel *kernel, const double *x, const double *y, size_t dim);

/* contract.c: adds a finding for each rule that applies, over several sizes and both precisions. If the variant accepts
 * none of them, it adds one OUTCOME_SKIP instead. BLAS must be set to one thread. */
void contract_check(const verify_subject *subject, GArray *findings);
/* small_sizes.c: adds findings on the bias and the MSE, and returns whether they passed. */
bool small_sizes_check(const verify_subject *subject, GArray *findings);
/* large_sizes.c: adds findings on the same at large d and D, and on the rate in D. */
void large_sizes_check(const verify_subject *subject, GArray *findings);

#endif
