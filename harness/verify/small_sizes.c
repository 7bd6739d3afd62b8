/* Many fits at small d and D, which find a bias that is small, or that shrinks with the number of frequencies. */
#include "verify/probes.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <time.h>

static const double distances[] = {0.3, 0.7, 1.4, 2, 3};
/* Later widths are for variants that decline the first. An odd one shows faults in the last column, and a sampler makes
 * up for few calls with many frequencies. Two sizes take another bandwidth, where a clamp or a rounded gamma shows. */
static const struct {
    size_t dim, narrow_widths[4];
    double sigma_factor;
} sizes[] = {{1, {4, 16, 40}, 1}, {2, {7, 16, 40}, 1. / 64}, {5, {15, 16, 40}, 1}, {20, {15, 16, 40}, 64}};
static const size_t wide_widths[] = {256, 320, 64, 0}, sampler_widths[] = {4096, 0};

/* The mean over many directions at one distance has little variance left, so that few fits show a bias there. */
enum { RING_PAIRS = 12, MOST_GROUPS = 2 + 5 * G_N_ELEMENTS(distances) };

/* A bias fails in two steps. A first sample looks at every group of pairs and may raise a suspicion. A larger one from
 * fresh seeds then tests only the most suspect group, in the suspected direction. A false alarm needs both, so its
 * chance is the product of two moderate tail areas, which Student's t gets about right even for skewed estimators;
 * one test at a tiny level would not. The small sizes get half of FALSE_ALARM_LEVEL, and each has two tests. */
static const double TEST_LEVEL = FALSE_ALARM_LEVEL / 2 / (2 * G_N_ELEMENTS(sizes)) / 2, SUSPICION_LEVEL = 0.05;
enum { CONFIRMATION_FACTOR = 4 };

/* Unless --fits is given, a slow variant gets fewer fits. Stopping by the clock is blind to the errors, so the tests
 * stay valid. */
static const double SAMPLE_SECONDS = 0.2;
enum { FEWEST_FITS = 16, FEWEST_WIDE_FITS = 6 };

typedef struct {
    probe_set probes;
    probe_group groups[MOST_GROUPS]; /* the last has every pair */
    size_t group_count;
} size_probes;

/* A sample is a GArray of these. */
typedef struct {
    double means[MOST_GROUPS], mse;
} replicate;

/* Some faults hide along an axis, and others on average over directions. */
static void add_groups(size_probes *self, bool with_rings)
{
    probe_set *probes = &self->probes;
    size_t dim = probes->trial->problem.dim;
    probe_group *next = self->groups;
    *next++ = probes_add_same_point(probes);
    for (size_t i = 0; i < G_N_ELEMENTS(distances); i++) {
        *next++ = probes_add_axis(probes, 0, distances[i]);
        if (dim == 1)
            continue;
        *next++ = probes_add_axis(probes, dim - 1, distances[i]);
        *next++ = probes_add_diagonal(probes, distances[i]);
        *next++ = probes_alone(probes, probes_add_random(probes, 1, distances[i]).first);
        if (with_rings)
            *next++ = probes_add_random(probes, RING_PAIRS, distances[i]);
    }
    *next++ = (probe_group){0, probes->pairs->len, "on average over all pairs"};
    self->group_count = (size_t)(next - self->groups);
    probes_finish(probes);
}

static probe_group every_pair(const size_probes *self)
{
    return self->groups[self->group_count - 1];
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Fits with fresh seeds until the sample has `most`, or has `least` and time is up. */
static bool extend(const size_probes *self, GArray *sample, size_t least, size_t most)
{
    const probe_set *probes = &self->probes;
    g_autofree double *errors = g_new(double, probes->pairs->len);
    double end = thread_seconds() + SAMPLE_SECONDS;
    while (sample->len < least || (sample->len < most && thread_seconds() < end)) {
        rfb_map *map = probes_fit(probes, probes->trial->problem.width, trial_next_seed(probes->trial));
        bool measured = map && probes_errors(probes, map, every_pair(self), errors);
        rfb_map_free(map);
        if (!measured)
            return false;
        replicate next = {.mse = group_mse(every_pair(self), errors)};
        for (size_t i = 0; i < self->group_count; i++)
            next.means[i] = group_mean(self->groups[i], errors);
        g_array_append_val(sample, next);
    }
    return true;
}

typedef struct {
    double mean, standard_error;
    double score; /* standard errors by which the mean exceeds a negligible bias */
} bias_estimate;

static bias_estimate bias_over(const GArray *sample, size_t first, size_t count, size_t group)
{
    const double *values = &g_array_index(sample, replicate, first).means[group];
    size_t stride = sizeof(replicate) / sizeof(double);
    double mean = gsl_stats_mean(values, stride, count);
    double standard_error = gsl_stats_sd_m(values, stride, count, mean) / sqrt((double)count);
    return (bias_estimate){mean, standard_error, (fabs(mean) - NEGLIGIBLE_BIAS) / fmax(standard_error, NO_SPREAD)};
}

static bias_estimate bias_at(const GArray *sample, size_t group)
{
    return bias_over(sample, 0, sample->len, group);
}

static size_t most_suspect(const size_probes *self, const GArray *sample)
{
    size_t worst = 0;
    for (size_t group = 1; group < self->group_count; group++)
        if (bias_at(sample, group).score > bias_at(sample, worst).score)
            worst = group;
    return worst;
}

static double suspicious_score(const size_probes *self, const GArray *sample)
{
    return gsl_cdf_tdist_Qinv(SUSPICION_LEVEL / 2 / (double)self->group_count, sample->len - 1);
}

static void report_bias(const size_probes *self, const GArray *sample)
{
    double means[MOST_GROUPS] = {0}, standard_errors[MOST_GROUPS] = {0};
    for (size_t i = 0; i < self->group_count; i++) {
        means[i] = bias_at(sample, i).mean;
        standard_errors[i] = bias_at(sample, i).standard_error;
    }
    const verify_trial *trial = self->probes.trial;
    size_t worst = most_suspect(self, sample);
    g_autofree char *figure = findings_figure(means[worst], standard_errors[worst]);
    /* The first group is x = y, where sigma has no effect. */
    g_autofree char *cause =
        worst ? probes_guess_cause(&self->probes, self->groups, means, standard_errors, self->group_count - 1)
              : g_strdup("");
    findings_add(self->probes.findings, OUTCOME_FAIL, trial->subject->kernel_label, "bias",
                 "the mean error over %u seeds is %s %s (d = %zu, D = %zu, sigma = %.3g)%s", sample->len, figure,
                 self->groups[worst].place, trial->problem.dim, trial->problem.width, trial->problem.kernel->sigma,
                 cause);
}

/* It takes more fits to settle a suspicion, and drops one that their first quarter does not bear out. */
static bool bias_is_absent(const size_probes *self, const GArray *sample)
{
    size_t group = most_suspect(self, sample), count = sample->len;
    bias_estimate first = bias_at(sample, group);
    if (first.score < suspicious_score(self, sample))
        return true;
    g_autoptr(GArray) fresh = g_array_new(false, false, sizeof(replicate));
    if (!extend(self, fresh, count, count))
        return false;
    if (first.mean * bias_at(fresh, group).mean < 0 || bias_at(fresh, group).score < 0.5)
        return true;
    if (!extend(self, fresh, CONFIRMATION_FACTOR * count, 0))
        return false;
    bias_estimate second = bias_at(fresh, group);
    if (first.mean * second.mean < 0 || second.score < gsl_cdf_tdist_Qinv(TEST_LEVEL / SUSPICION_LEVEL, fresh->len - 1))
        return true;
    report_bias(self, fresh);
    return false;
}

typedef struct {
    GArray *findings;
    size_t fits;
    bool any_biased, cut_short;
    double rank;       /* the size of the bias below, in the fits that chose it */
    char largest[200]; /* its size in the other fits, and its place */
    GString *ratios;
} survey;

/* Half of the fits choose the place and the others measure it, as the largest of many noisy means is mostly noise. */
static void keep_largest_bias(survey *self, const size_probes *size, const GArray *sample)
{
    const rfb_problem *problem = &size->probes.trial->problem;
    size_t half = sample->len / 2;
    for (size_t group = 0; group < size->group_count; group++) {
        double rank = fabs(bias_over(sample, 0, half, group).mean);
        if (*self->largest && rank <= self->rank)
            continue;
        self->rank = rank;
        bias_estimate bias = bias_over(sample, half, sample->len - half, group);
        g_autofree char *figure = findings_figure(bias.mean, bias.standard_error);
        g_snprintf(self->largest, sizeof self->largest, "%s%s, %s (d = %zu, D = %zu)", figure,
                   bias.standard_error < NO_SPREAD ? " for every seed" : "", size->groups[group].place, problem->dim,
                   problem->width);
    }
}

static void report_power(const size_probes *self, const GArray *sample)
{
    double widest = 0, margin = suspicious_score(self, sample) + POWER_MARGIN;
    for (size_t group = 0; group < self->group_count; group++)
        widest = fmax(widest, bias_at(sample, group).standard_error);
    double overall = bias_at(sample, self->group_count - 1).standard_error;
    trial_report_missed_bias(self->probes.trial, self->probes.findings, self->probes.trial->problem.width, sample->len,
                             margin * widest, margin * overall);
}

/* An MSE is skewed, and its cube root nearly normal. The mean root is at most the root of the mean, so the test errs
 * on the side of a pass. */
static bool mse_is_modest(survey *self, const size_probes *size, const GArray *sample, bool is_wide)
{
    const verify_trial *trial = size->probes.trial;
    double independent = probes_independent_mse(&size->probes, every_pair(size), trial->problem.width);
    if (!(independent > 0))
        return true;
    double limit = probes_highest_ratio(&size->probes, every_pair(size), trial->problem.width);
    size_t count = sample->len;
    g_autofree double *ratios = g_new(double, count), *excess = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        ratios[i] = g_array_index(sample, replicate, i).mse / independent;
        excess[i] = cbrt(ratios[i] / limit) - 1;
    }
    g_autofree char *figure = findings_mean_figure(ratios, count);
    if (is_wide)
        g_string_append_printf(self->ratios, ", %s at d = %zu", figure, trial->problem.dim);
    if (!trial->unbiased || trial->subject->options.high_mse || !mean_is_positive(excess, count, TEST_LEVEL))
        return true;
    findings_add(
        self->findings, OUTCOME_FAIL, trial->subject->kernel_label, "mse",
        "the MSE is %s times independent sampling's, past the limit of %.2g (d = %zu, D = %zu); " HIGH_MSE_ADVICE,
        figure, limit, trial->problem.dim, trial->problem.width);
    return false;
}

static bool examine_size(survey *self, const verify_subject *subject, size_t dim, const size_t *widths)
{
    g_auto(verify_trial) trial;
    if (!trial_init(&trial, subject, dim, widths))
        return true;
    bool is_wide = widths == wide_widths || widths == sampler_widths;
    size_probes size;
    probes_init(&size.probes, &trial, self->findings);
    add_groups(&size, !is_wide || subject->costly_fit);
    size_t wanted = is_wide ? MAX(subject_fits(subject) / 4, FEWEST_WIDE_FITS) : subject_fits(subject);
    /* A bias that is allowed is only measured. */
    if (!trial.unbiased && !subject->options.fits)
        wanted = MIN(wanted, subject->adapts ? FEWEST_FITS : 4 * FEWEST_FITS);
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(replicate));
    bool passed = extend(&size, sample, subject->options.fits ? wanted : MIN(wanted, FEWEST_FITS), wanted) &&
                  (!trial.unbiased || bias_is_absent(&size, sample)) && mse_is_modest(self, &size, sample, is_wide);
    if (passed) {
        self->fits += sample->len;
        self->cut_short |= sample->len < wanted;
        self->any_biased |= !trial.unbiased;
        if (is_wide || !*self->largest)
            keep_largest_bias(self, &size, sample);
        if (trial.unbiased)
            report_power(&size, sample);
    }
    probes_clear(&size.probes);
    return passed;
}

bool small_sizes_check(const verify_subject *subject, GArray *findings)
{
    g_autoptr(GString) ratios = g_string_new("");
    survey self = {.findings = findings, .ratios = ratios};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const rfb_kernel *given = subject->kernel;
        rfb_kernel *own = rfb_kernel_new(given->type, given->sigma * sizes[i].sigma_factor, &given->settings, NULL);
        if (!own)
            g_error("out of memory");
        verify_subject scaled = *subject;
        scaled.kernel = own;
        bool passed = examine_size(&self, &scaled, sizes[i].dim, subject->costly_fit ? sampler_widths : wide_widths) &&
                      examine_size(&self, &scaled, sizes[i].dim, sizes[i].narrow_widths);
        rfb_kernel_free(own);
        if (!passed)
            return false;
    }
    const char *kernel = subject->kernel_label, *why_few = self.cut_short ? " (fewer, as they are slow)" : "";
    if (!self.fits)
        findings_add(findings, OUTCOME_FAIL, kernel, "bias", "it declines every size at which bias is tested");
    else if (self.any_biased)
        findings_add(findings, OUTCOME_NOTE, kernel, "bias", "allowed; in %zu fits%s the largest mean error is %s",
                     self.fits, why_few, self.largest);
    else
        findings_add(findings, OUTCOME_PASS, kernel, "bias", "none found in %zu fits%s at small sizes", self.fits,
                     why_few);
    if (ratios->len)
        findings_add(findings, OUTCOME_NOTE, kernel, "mse", "MSE over independent sampling's:%s", ratios->str + 1);
    return self.fits > 0;
}
