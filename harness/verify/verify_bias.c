/* A bias fails in two steps. A first sample looks at every pair and may raise a suspicion. A second, larger one from
 * fresh seeds then tests only the most suspect pair, in the suspected direction. A false alarm needs both, so its
 * chance is the product of two moderate tail areas, which Student's t gets about right even for skewed estimators;
 * one test at a tiny level would not. */
#include "verify/verify_bias.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* With at most 54 samples in a run, 54 x 0.05 x 0.0002 is a nominal false-alarm rate of 0.05%. */
static const double SUSPICION_LEVEL = 0.05, CONFIRMATION_LEVEL = 2e-4;
enum { CONFIRMATION_FACTOR = 4 };

typedef struct {
    double mean, standard_error;
    double score; /* standard errors by which the mean exceeds a negligible bias */
} bias_estimate;

static bias_estimate bias_over(const GArray *sample, size_t first, size_t count, size_t pair)
{
    const replicate *fits = &g_array_index(sample, replicate, first);
    double n = (double)count, mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += fits[i].errors[pair] / n;
    for (size_t i = 0; i < count; i++)
        squares += pow(fits[i].errors[pair] - mean, 2);
    double standard_error = sqrt(squares / (n - 1) / n);
    return (bias_estimate){mean, standard_error, (fabs(mean) - NEGLIGIBLE_BIAS) / fmax(standard_error, NO_SPREAD)};
}

static bias_estimate bias_at(const GArray *sample, size_t pair)
{
    return bias_over(sample, 0, sample->len, pair);
}

static size_t most_suspect(const GArray *sample, size_t count)
{
    size_t worst = 0;
    double highest = -INFINITY;
    for (size_t pair = 0; pair < count; pair++) {
        double score = bias_at(sample, pair).score;
        worst = score > highest ? pair : worst;
        highest = fmax(highest, score);
    }
    return worst;
}

static char *describe_place(const probe_set *probes, size_t pair)
{
    const probe_pair *at = &probes->pairs[pair];
    const rfb_problem *problem = &probes->trial->problem;
    if (at->distance == 0)
        return g_strdup_printf("at x = y (d = %zu, D = %zu)", problem->dim, problem->width);
    return g_strdup_printf("at %g sigma along %s (d = %zu, D = %zu)", at->distance, at->direction, problem->dim,
                           problem->width);
}

/* Names a wrong bandwidth only if one factor on sigma, the best of those that single pairs imply, explains them all. */
static char *guess_cause(const probe_set *probes, const GArray *sample)
{
    double best_factor = NAN, least_misfit = 4.5; /* in standard errors */
    for (size_t source = 1; source < probes->count; source++) {
        double factor =
            probes_implied_sigma(probes, source, probes->pairs[source].exact + bias_at(sample, source).mean);
        double misfit = isnan(factor) ? INFINITY : 0;
        for (size_t pair = 0; pair < probes->count && misfit < least_misfit; pair++) {
            bias_estimate bias = bias_at(sample, pair);
            double expected = probes_stretched(probes, pair, 1 / factor) - probes->pairs[pair].exact;
            misfit = fmax(misfit, fabs(bias.mean - expected) / (bias.standard_error + NEGLIGIBLE_BIAS));
        }
        best_factor = misfit < least_misfit ? factor : best_factor;
        least_misfit = fmin(least_misfit, misfit);
    }
    return isnan(best_factor) ? g_strdup("") : g_strdup_printf(", as if sigma were %.3g times as large", best_factor);
}

static void report_bias(const probe_set *probes, const GArray *sample)
{
    size_t pair = most_suspect(sample, probes->count);
    const probe_pair *at = &probes->pairs[pair];
    bias_estimate bias = bias_at(sample, pair);
    g_autofree char *place = describe_place(probes, pair), *cause = guess_cause(probes, sample);
    findings_add(probes->findings, OUTCOME_FAIL, probes->trial->subject->kernel_label, "bias",
                 "the mean over %u seeds is %.5f +- %.5f where the kernel is %.5f, %s%s", sample->len,
                 at->exact + bias.mean * at->scale, bias.standard_error * at->scale, at->exact, place, cause);
}

bool bias_is_absent(probe_set *probes, const GArray *sample)
{
    size_t tests = probes->count + 1, pair = most_suspect(sample, tests);
    bias_estimate first = bias_at(sample, pair);
    if (first.score < gsl_cdf_tdist_Qinv(SUSPICION_LEVEL / 2 / (double)tests, sample->len - 1))
        return true;
    size_t count = CONFIRMATION_FACTOR * (size_t)sample->len;
    g_autoptr(GArray) fresh = probes_sample(probes, count, count);
    if (!fresh)
        return false;
    bias_estimate second = bias_at(fresh, pair);
    if (first.mean * second.mean < 0 || second.score < gsl_cdf_tdist_Qinv(CONFIRMATION_LEVEL, fresh->len - 1))
        return true;
    report_bias(probes, fresh);
    return false;
}

/* Half of the fits choose the place and the others measure it, because the largest of many noisy means is mostly noise.
 */
void bias_summary_add(bias_summary *summary, const probe_set *probes, const GArray *sample)
{
    size_t half = sample->len / 2;
    for (size_t pair = 0; pair < probes->count; pair++) {
        summary->widest_standard_error = fmax(summary->widest_standard_error, bias_at(sample, pair).standard_error);
        double rank = fabs(bias_over(sample, 0, half, pair).mean);
        if (*summary->largest && rank <= summary->rank)
            continue;
        summary->rank = rank;
        bias_estimate bias = bias_over(sample, half, sample->len - half, pair);
        g_autofree char *place = describe_place(probes, pair),
                        *figure = findings_figure(bias.mean, bias.standard_error);
        g_snprintf(summary->largest, sizeof summary->largest, "%s%s, %s", figure,
                   bias.standard_error < NO_SPREAD ? " for every seed" : "", place);
    }
}
