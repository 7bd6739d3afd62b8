#include "verify/verify_statistics.h"
#include "stats/statistics.h"
#include "verify/verify_bias.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Independent draws give -1. The slack is for structured methods, whose constants change with D. */
static const double SLOWEST_SLOPE = -0.5, RATE_LEVEL = 1e-4;

enum { SAMPLER_FITS = 8, FEWEST_FITS = 16, DATA_FITS = 256, PLAIN_FITS = 512 };

/* A sampler is tried at the narrow width only where m is just above and below d. */
static const struct {
    size_t dim;
    bool narrow_for_samplers;
} dims[] = {{1}, {2}, {5, true}, {20, true}};

/* A few fits here find gross faults that need many inputs, such as a buffer of a fixed size. */
enum { HIGH_DIM = 70 };

/* Later widths are for variants that decline the first. An odd one shows faults in the last column, and a sampler makes
 * up for few calls with many frequencies. */
static const size_t narrow_widths[] = {15, 16, 40, 0}, wide_widths[] = {256, 320, 64, 0}, sampler_widths[] = {4096, 0};

typedef struct {
    const verify_subject *subject;
    GArray *findings;
    size_t fits;
    bool any_biased, rate_tested, cut_short;
    bias_summary wide_bias, narrow_bias;
    GString *slopes, *ratios;
} survey;

/* The MSE of each fit at one size. */
typedef struct {
    double *values, width, paired_mse;
    size_t count; /* 0 if the variant declines */
    bool must_fall;
} mse_sample;

static bool uses_data(const verify_trial *trial)
{
    return trial->description.traits & (RFB_USES_DATA | RFB_USES_TARGETS);
}

static size_t fits_wanted(const verify_trial *trial)
{
    if (trial->subject->costly_fit)
        return SAMPLER_FITS;
    if (trial->problem.dim == HIGH_DIM)
        return FEWEST_FITS;
    if (uses_data(trial))
        return trial->unbiased ? DATA_FITS : FEWEST_FITS;
    return PLAIN_FITS;
}

static bool examine_size(survey *self, size_t dim, const size_t *widths, bias_summary *bias, mse_sample *out)
{
    g_auto(verify_trial) trial;
    if (!trial_init(&trial, self->subject, dim, widths))
        return true;
    g_auto(probe_set) probes;
    probes_init(&probes, &trial, self->findings);
    size_t wanted = fits_wanted(&trial);
    g_autoptr(GArray) sample = probes_sample(&probes, MIN(wanted, FEWEST_FITS), wanted);
    if (!sample || (trial.unbiased && !bias_is_absent(&probes, sample)))
        return false;
    self->fits += probes.fits;
    self->cut_short |= sample->len < wanted;
    self->any_biased |= !trial.unbiased;
    bias_summary_add(bias, &probes, sample);
    /* A method that aims at its training rows may well improve slowly at other points. */
    *out = (mse_sample){g_new(double, sample->len), (double)trial.problem.width, probes_paired_mse(&probes),
                        sample->len, trial.unbiased && !uses_data(&trial)};
    for (size_t i = 0; i < sample->len; i++)
        out->values[i] = g_array_index(sample, replicate, i).mse;
    return true;
}

static bool falls_with_width(survey *self, size_t dim, const mse_sample *narrow, const mse_sample *wide)
{
    if (!narrow->count || !wide->count)
        return true;
    self->rate_tested |= wide->must_fall;
    contrast pair = contrast_independent(wide->values, wide->count, narrow->values, narrow->count);
    if (pair.mean_a < NEGLIGIBLE_BIAS * NEGLIGIBLE_BIAS) {
        g_string_append_printf(self->slopes, ", exact at d = %zu", dim);
        return true;
    }
    double ratio = pair.mean_a / fmax(pair.mean_b, DBL_MIN), span = log(wide->width / narrow->width), degrees;
    double slope = log(ratio) / span, error = contrast_standard_error(&pair, ratio, &degrees) / pair.mean_a / span;
    g_string_append_printf(self->slopes, ", %.2f +- %.2f at d = %zu", slope, error, dim);
    if (!wide->must_fall || slope <= SLOWEST_SLOPE + error * gsl_cdf_tdist_Qinv(RATE_LEVEL, degrees))
        return true;
    findings_add(self->findings, OUTCOME_FAIL, self->subject->kernel_label, "rate",
                 "the MSE goes as D^%.2f from D = %g to %g, where independent draws give D^-1 (d = %zu); are "
                 "frequencies repeated?",
                 slope, narrow->width, wide->width, dim);
    return false;
}

static bool examine_dim(survey *self, size_t dim, bool narrow_too)
{
    mse_sample narrow = {0}, wide = {0};
    bool passed =
        examine_size(self, dim, self->subject->costly_fit ? sampler_widths : wide_widths, &self->wide_bias, &wide) &&
        (!narrow_too || examine_size(self, dim, narrow_widths, &self->narrow_bias, &narrow)) &&
        falls_with_width(self, dim, &narrow, &wide);
    if (wide.count && !isnan(wide.paired_mse)) {
        estimate mse = estimate_of(wide.values, wide.count, RANGE_POSITIVE);
        g_autofree char *ratio =
            findings_figure(mse.mean.value / wide.paired_mse, mse.sd / sqrt((double)wide.count) / wide.paired_mse);
        g_string_append_printf(self->ratios, ", %s at d = %zu", ratio, dim);
    }
    g_free(narrow.values);
    g_free(wide.values);
    return passed;
}

static bool survives_high_dim(survey *self)
{
    mse_sample unused = {0};
    bias_summary too_rough = {0};
    bool passed = examine_size(self, HIGH_DIM, wide_widths, &too_rough, &unused);
    g_free(unused.values);
    return passed;
}

static void summarise(const survey *self)
{
    const char *kernel = self->subject->kernel_label, *why_few = self->cut_short ? " (fewer, as they are slow)" : "";
    const bias_summary *bias = *self->wide_bias.largest ? &self->wide_bias : &self->narrow_bias;
    if (!*bias->largest)
        findings_add(self->findings, OUTCOME_FAIL, kernel, "bias", "it declines every size at which bias is tested");
    else if (self->any_biased)
        findings_add(self->findings, OUTCOME_NOTE, kernel, "bias",
                     "allowed; in %zu fits%s the largest mean error is %s", self->fits, why_few, bias->largest);
    else
        findings_add(self->findings, OUTCOME_PASS, kernel, "bias",
                     "none found in %zu fits%s, with a standard error of about %.2g", self->fits, why_few,
                     bias->widest_standard_error);
    if (self->slopes->len)
        findings_add(self->findings, self->rate_tested ? OUTCOME_PASS : OUTCOME_NOTE, kernel, "rate",
                     "slope of log MSE in log D:%s", self->slopes->str + 1);
    if (self->ratios->len)
        findings_add(self->findings, OUTCOME_NOTE, kernel, "mse", "MSE over rff-paired's:%s", self->ratios->str + 1);
}

void verify_statistics(const verify_subject *subject, GArray *findings)
{
    g_autoptr(GString) slopes = g_string_new(""), ratios = g_string_new("");
    survey self = {.subject = subject, .findings = findings, .slopes = slopes, .ratios = ratios};
    for (size_t i = 0; i < G_N_ELEMENTS(dims); i++)
        if (!examine_dim(&self, dims[i].dim, !subject->costly_fit || dims[i].narrow_for_samplers))
            return;
    if (subject->costly_fit || survives_high_dim(&self))
        summarise(&self);
}
