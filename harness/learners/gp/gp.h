/* Gaussian-process regression, on a map's features or with the exact kernel. The targets are centred, and have the
 * covariance amplitude (G + noise I) for the kernel matrix G. */
#ifndef LEARNERS_GP_GP_H
#define LEARNERS_GP_GP_H

#include "learners/learner.h"

#define GP_NOISE "gp.noise"

enum { BAND_POINTS = 193 };

typedef struct {
    const char *failure;     /* static text, or NULL if the rest holds */
    double noise, amplitude; /* the amplitude is for the stage's `targets` */
    double nll;              /* the mean over the test rows, in the data's own units */
    double training_nll;     /* the negative log marginal likelihood per training row, in the same units */
    double mean_variance;    /* of the latent function on those rows, without the amplitude */
    /* For one-dimensional data: the predictive distribution of a target at each gp_band_x, in the data's own units. */
    double band_means[BAND_POINTS], band_deviations[BAND_POINTS];
} gp_result;

/* Fills the points, which are evenly spaced and reach beyond the training rows on both sides. */
void gp_band_x(const sweep_stage *stage, double *points);
bool gp_has_band(const sweep_pass *pass);

/* Fills a result for each width. `ridge` is the pass's ridge fit, whose moments are then shared, or NULL. Returns false
 * if the training rows' features are not finite. */
bool gp_on_features(const sweep_pass *pass, const rfb_map *map, const learner_fit *ridge, gp_result *results);
memory_need gp_features_memory(const sweep_stage *stage, size_t largest_width);
double gp_features_cost(const sweep_pass *pass, bool shares_moments);

typedef struct {
    gp_result result;
    /* Without a given noise: the kernel matrix's eigenvalues, and the test rows' mean square along each eigenvector. */
    double *eigenvalues, *mean_squares;
    size_t size;
    double mean_prior; /* of k(x, x) over the test rows */
} exact_gp;

exact_gp *exact_gp_new(const sweep_stage *stage);
void exact_gp_free(exact_gp *process);
/* The mean_variance that it would have at this noise, which must be the given one if there is one. */
double exact_gp_mean_variance(const exact_gp *process, double noise);
memory_need exact_gp_memory(const sweep_stage *stage);
double exact_gp_cost(const sweep_stage *stage);

#endif
