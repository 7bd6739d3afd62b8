#include "learners/gp/likelihood.h"

#include "common/buffer.h"
#include "learners/ridge/solvers.h"

#include <math.h>
#include <rffbench/linalg.h>

/* The search covers these powers of ten, times A's trace. Below them rounding blurs A's least eigenvalues, and above
 * them the process is all noise. */
enum { LEAST_POWER = -12, GREATEST_POWER = 3, STEPS_PER_POWER = 4, BISECTIONS = 36 };

/* A function of the noise, with its derivative. */
typedef struct {
    double value, slope;
} sloped;

/* c' (A + noise I)^-1 c, and log det(A + noise I). */
typedef struct {
    sloped explained, log_determinant;
} shifted_terms;

/* A and c in a form that gives those terms in O(size). */
typedef struct reduced_system {
    const gp_form *form;
    const double *diagonal, *coupling;
    shifted_terms (*terms)(const struct reduced_system *system, double noise);
} reduced_system;

/* A is diagonal, and `coupling` is c. */
static shifted_terms diagonal_terms(const reduced_system *system, double noise)
{
    shifted_terms terms = {0};
    for (size_t i = 0; i < system->form->size; i++) {
        double pivot = system->diagonal[i] + noise, solution = system->coupling[i] / pivot;
        terms.explained.value += solution * system->coupling[i];
        terms.explained.slope -= solution * solution;
        terms.log_determinant.value += log(pivot);
        terms.log_determinant.slope += 1 / pivot;
    }
    return terms;
}

/* A is tridiagonal and c lies along the first axis: `coupling` is that entry, and then A's subdiagonal. This is
 * Gaussian elimination from the last row up. */
static shifted_terms tridiagonal_terms(const reduced_system *system, double noise)
{
    shifted_terms terms = {0};
    for (size_t i = system->form->size; i-- > 0;) {
        sloped pivot = {system->diagonal[i] + noise - terms.explained.value, 1 - terms.explained.slope};
        double multiplier = system->coupling[i] / pivot.value;
        terms.explained = (sloped){multiplier * system->coupling[i], -multiplier * multiplier * pivot.slope};
        terms.log_determinant.value += log(pivot.value);
        terms.log_determinant.slope += pivot.slope / pivot.value;
    }
    return terms;
}

double gp_amplitude(const gp_form *form, double noise, double explained)
{
    return (form->is_primal ? (form->target_squares - explained) / noise : explained) / (double)form->rows;
}

/* -2 log likelihood, less a constant. The primal form leaves out eigenvalues of 0, one per row beyond its size. */
static sloped deviance(const reduced_system *system, double noise)
{
    const gp_form *form = system->form;
    shifted_terms terms = system->terms(system, noise);
    double rows = (double)form->rows, zeros = rows - (double)form->size;
    double amplitude = gp_amplitude(form, noise, terms.explained.value);
    double growth = terms.explained.slope / (rows * amplitude); /* the slope of log(amplitude) */
    if (form->is_primal)
        growth = -(growth + 1) / noise;
    return (sloped){rows * log(amplitude) + terms.log_determinant.value + zeros * log(noise),
                    rows * growth + terms.log_determinant.slope + zeros / noise};
}

/* The slope's root keeps all its digits, where comparing values would keep half. */
static double turning_point(const reduced_system *system, double falling, double rising)
{
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (falling + rising) / 2;
        *(deviance(system, middle).slope < 0 ? &falling : &rising) = middle;
    }
    return (falling + rising) / 2;
}

/* The likelihood may have several peaks, so each that the grid brackets is a candidate, beside the grid itself. */
static double search(const reduced_system *system)
{
    double trace = system->form->trace > 0 ? system->form->trace : 1;
    double best = NAN, least = INFINITY, falling = NAN;
    for (int step = LEAST_POWER * STEPS_PER_POWER; step <= GREATEST_POWER * STEPS_PER_POWER; step++) {
        double noise = trace * pow(10, (double)step / STEPS_PER_POWER);
        sloped here = deviance(system, noise);
        if (here.slope >= 0 && !isnan(falling)) {
            noise = turning_point(system, falling, noise);
            here.value = deviance(system, noise).value;
        }
        falling = here.slope < 0 ? noise : NAN;
        if (isfinite(here.value) && here.value < least) {
            least = here.value;
            best = noise;
        }
    }
    return best;
}

/* Reducing A with c as a border turns c to the first axis, so no transformation need be kept. */
double likeliest_noise(const gp_form *form, rfb_view a, const double *c)
{
    size_t size = form->size;
    g_auto(owned_matrix) bordered = buffer_matrix(size + 1, size + 1, RFB_FLOAT64);
    rfb_set(bordered, 0, 0, 0);
    for (size_t i = 0; i < size; i++) {
        rfb_set(bordered, i + 1, 0, c[i]);
        rfb_copy_scaled(rfb_view_block(a, i, 0, 1, i + 1), 1, rfb_matrix_block(bordered, i + 1, 1, 1, i + 1));
    }
    g_autofree double *diagonal = g_new(double, size + 1), *subdiagonal = g_new(double, size);
    tridiagonalise(bordered, diagonal, subdiagonal);
    return search(&(reduced_system){form, diagonal + 1, subdiagonal, tridiagonal_terms});
}

double likeliest_noise_of_spectrum(const gp_form *form, const double *eigenvalues, const double *components)
{
    return search(&(reduced_system){form, eigenvalues, components, diagonal_terms});
}
