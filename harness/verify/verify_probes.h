/* Fixed pairs of points, and a variant's errors at them over independent fits. */
#ifndef VERIFY_VERIFY_PROBES_H
#define VERIFY_VERIFY_PROBES_H

#include "verify/verify_trial.h"

enum { MOST_PAIRS = 21 };

typedef struct {
    const char *direction;
    double distance;     /* in units of sigma, in the kernel's norm */
    double exact, scale; /* k(x, y), and the unit of errors */
} probe_pair;

typedef struct {
    verify_trial *trial;
    GArray *findings;
    size_t count, fits;
    probe_pair pairs[MOST_PAIRS];
    rfb_matrix points; /* pair i is rows 2i and 2i + 1 */
} probe_set;

void probes_init(probe_set *probes, verify_trial *trial, GArray *findings);
void probes_clear(probe_set *probes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(probe_set, probes_clear)

/* The mean squared error that independent paired features have at these pairs, from theory; NaN if they do not apply.
 */
double probes_paired_mse(const probe_set *probes);
/* E cos(w.(x - y) stretch) for one pair. */
double probes_stretched(const probe_set *probes, size_t pair, double stretch);
/* The factor on sigma at which the kernel would give `value` at this pair; NaN if there is none. */
double probes_implied_sigma(const probe_set *probes, size_t pair, double value);

typedef struct {
    double errors[MOST_PAIRS + 1]; /* at each pair, and then their mean */
    double mse;
} replicate;

/* Fits with fresh seeds `most` times, or, once there are `least`, until time is up. Returns a GArray of
 * replicate, or adds a finding and returns NULL. */
GArray *probes_sample(probe_set *probes, size_t least, size_t most);

#endif
