/* The noise of greatest marginal likelihood, with the amplitude at its best value for each noise. */
#ifndef LEARNERS_GP_LIKELIHOOD_H
#define LEARNERS_GP_LIKELIHOOD_H

#include <rffbench/matrix.h>
#include <stdbool.h>

/* A process is solved through a system (A + noise I) u = c. In the dual form A is the kernel matrix and c the centred
 * targets y. In the primal form they are Z'Z and Z'y. */
typedef struct {
    size_t size, rows; /* of A, and of the training set */
    bool is_primal;
    double trace, target_squares; /* of A, and y'y */
} gp_form;

/* From c' (A + noise I)^-1 c. */
double gp_amplitude(const gp_form *form, double noise, double explained);

/* Both return NaN if no noise has a finite likelihood. The first reads the lower triangle of A. The second takes A's
 * eigenvalues, and c along each eigenvector. */
double likeliest_noise(const gp_form *form, rfb_view a, const double *c);
double likeliest_noise_of_spectrum(const gp_form *form, const double *eigenvalues, const double *components);

#endif
