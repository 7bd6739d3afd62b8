/* Fixed pairs of points, at which fit after fit is held against the kernel. */
#ifndef VERIFY_PROBES_H
#define VERIFY_PROBES_H

#include "verify/trial.h"

typedef struct {
    double exact, scale; /* k(x, y), and the unit of errors */
    double variance;     /* D times the MSE of independent sampling, in that unit; NaN if nothing samples this kernel */
} probe_pair;

/* Neighbouring pairs that are judged together. */
typedef struct {
    size_t first, count;
    char place[80]; /* as in "at 2 sigma along the diagonal" */
} probe_group;

typedef struct {
    verify_trial *trial;
    GArray *findings;
    GArray *pairs;
    GArray *points; /* of double: pair i is rows 2i and 2i + 1 */
    GArray *places; /* a probe_group for each pair alone */
} probe_set;

void probes_init(probe_set *probes, verify_trial *trial, GArray *findings);
void probes_clear(probe_set *probes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(probe_set, probes_clear)

/* Each adds pairs near the origin that are `distance` sigma apart in the kernel's norm, and returns their group. */
probe_group probes_add_same_point(probe_set *probes);
probe_group probes_add_diagonal(probe_set *probes, double distance);
probe_group probes_add_axis(probe_set *probes, size_t axis, double distance);
/* Cuts the coordinates into `count` ranges, and adds a pair that differs only in each. */
probe_group probes_add_ranges(probe_set *probes, size_t count, double distance);
probe_group probes_add_random(probe_set *probes, size_t count, double distance);
/* Adds pairs that differ by equal amounts in two random coordinates, as one-hot rows do. */
probe_group probes_add_one_hot(probe_set *probes, size_t count, double distance);
/* Adds pairs of rows like the training rows. */
probe_group probes_add_data(probe_set *probes, size_t count);
/* Fills in the pairs' variances. Call it after the last pair is added. */
void probes_finish(probe_set *probes);

static inline const probe_pair *probes_pair(const probe_set *probes, size_t pair)
{
    return &g_array_index(probes->pairs, probe_pair, pair);
}

static inline probe_group probes_alone(const probe_set *probes, size_t pair)
{
    return g_array_index(probes->places, probe_group, pair);
}

/* The MSE that independent sampling has on a group, or NaN. */
double probes_independent_mse(const probe_set *probes, probe_group group, size_t width);
/* The most that the variant's MSE may be on a group, as a multiple of that. */
double probes_highest_ratio(const probe_set *probes, probe_group group, size_t width);
/* ", as if sigma were 1.03 times as large" if one factor on sigma explains the mean errors of all these groups, or "".
 */
char *probes_guess_cause(const probe_set *probes, const probe_group *groups, const double *means,
                         const double *standard_errors, size_t count);

/* The four below add a finding when they fail, as they do for a feature that is not finite. */
rfb_map *probes_fit(const probe_set *probes, size_t width, uint64_t seed);
/* The same problem for a built-in. */
rfb_map *probes_fit_reference(const probe_set *probes, const reference_variant *reference, size_t width, uint64_t seed);
/* The features of any rows, as float64. Free them with g_free. */
double *probes_features(const probe_set *probes, const rfb_map *map, rfb_view rows);
/* Fills errors[i] for each pair i of the group, in that pair's unit. */
bool probes_errors(const probe_set *probes, const rfb_map *map, probe_group group, double *errors);

/* Whether the kernel matrix minus the map's is positive semidefinite on some of the points, as it is for a projection
 * such as Nystrom's. Fourier features with shrunken weights can do that on a rough kernel, so on a shift-invariant
 * kernel the features must also vanish far from the data. */
bool probes_lie_below(const probe_set *probes, const rfb_map *map);

double group_mean(probe_group group, const double *errors);
double group_mse(probe_group group, const double *errors);

#endif
