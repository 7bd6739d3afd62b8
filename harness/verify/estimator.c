/* Treats a variant as an estimator of the kernel at fixed pairs of points, over independent fits: its bias, and how
 * fast its MSE falls with D. */
#include "stats/statistics.h"
#include "verify/trial.h"

#include <cblas.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <time.h>

enum { MOST_PAIRS = 21 };
/* A few fits at this d find gross faults that need many inputs, such as a buffer of a fixed size. */
enum { HIGH_DIM = 70 };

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
    double storage[2 * MOST_PAIRS * HIGH_DIM];
} probe_set;

typedef struct {
    double errors[MOST_PAIRS + 1]; /* at each pair, and then their mean */
    double mse;
} replicate;

/* Some faults hide along an axis, and others on average over directions. */
enum { FIRST_AXIS, DIAGONAL, LAST_AXIS, ANY_DIRECTION, DIRECTIONS };
static const char *const direction_names[DIRECTIONS] = {"the first axis", "the diagonal", "the last axis",
                                                        "a random direction"};
static const double distances[] = {0.3, 0.7, 1.4, 2, 3};

/* A slow variant gets fewer fits. Stopping by the clock is blind to the errors, so the tests stay valid. */
static const double SAMPLE_SECONDS = 0.4;

G_STATIC_ASSERT(MOST_PAIRS == 1 + DIRECTIONS * G_N_ELEMENTS(distances));

static void set_length(double *vector, size_t dim, double length, bool l1_norm)
{
    int count = (int)dim;
    cblas_dscal(count, length / (l1_norm ? cblas_dasum(count, vector, 1) : cblas_dnrm2(count, vector, 1)), vector, 1);
}

static void add_pair(probe_set *probes, size_t direction, double distance)
{
    const rfb_kernel *kernel = probes->trial->problem.kernel;
    rfb_rng *rng = &probes->trial->rng;
    size_t dim = probes->points.cols;
    g_autofree double *middle = g_new(double, dim), *half = g_new(double, dim);
    size_t axis = direction == FIRST_AXIS ? 0 : dim - 1;
    for (size_t j = 0; j < dim; j++) {
        middle[j] = rfb_rng_normal(rng);
        if (direction == ANY_DIRECTION)
            half[j] = rfb_rng_normal(rng);
        else
            half[j] = direction == DIAGONAL || j == axis ? 1 : 0;
    }
    /* Beyond |x + y| = sigma, positive features have tails too heavy for a test of their mean. */
    bool l1_norm = rfb_kernel_has(kernel, RFB_KERNEL_L1_NORM);
    set_length(middle, dim, kernel->sigma * (0.2 + 0.3 * rfb_rng_uniform(rng)), l1_norm);
    set_length(half, dim, kernel->sigma * distance / 2, l1_norm);

    double *x = rfb_matrix_row(probes->points, 2 * probes->count), *y = x + dim;
    for (size_t j = 0; j < dim; j++) {
        x[j] = middle[j] + half[j];
        y[j] = middle[j] - half[j];
    }
    probes->pairs[probes->count++] = (probe_pair){direction_names[direction], distance,
                                                  rfb_kernel_value(kernel, x, y, dim), kernel_scale(kernel, x, y, dim)};
}

static void probes_init(probe_set *probes, verify_trial *trial, GArray *findings)
{
    size_t dim = trial->problem.dim;
    *probes = (probe_set){
        .trial = trial, .findings = findings, .points = rfb_matrix_of(probes->storage, 0, dim, RFB_FLOAT64)};
    add_pair(probes, FIRST_AXIS, 0);
    for (size_t direction = 0; direction < (dim > 1 ? DIRECTIONS : 1); direction++)
        for (size_t i = 0; i < G_N_ELEMENTS(distances); i++)
            add_pair(probes, direction, distances[i]);
    probes->points.rows = 2 * probes->count;
}

/* E cos(w.(x - y) stretch) for one pair. */
static double probes_stretched(const probe_set *probes, size_t pair, double stretch)
{
    const rfb_kernel *kernel = probes->trial->problem.kernel;
    size_t dim = probes->points.cols;
    g_autofree double *points = g_memdup2(rfb_matrix_row(probes->points, 2 * pair), 2 * dim * sizeof(double));
    cblas_dscal(2 * (int)dim, stretch, points, 1);
    return rfb_kernel_value(kernel, points, points + dim, dim) / kernel_scale(kernel, points, points + dim, dim);
}

/* The MSE that independent paired features have at these pairs, from theory; NaN if they do not apply. */
static double probes_paired_mse(const probe_set *probes)
{
    const rfb_problem *problem = &probes->trial->problem;
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SPECTRAL))
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < probes->count; i++)
        sum += 1 + probes_stretched(probes, i, 2) - 2 * pow(probes_stretched(probes, i, 1), 2);
    return sum / (double)(probes->count * problem->width);
}

/* The factor on sigma at which the kernel would give `value` at this pair; NaN if there is none. */
static double probes_implied_sigma(const probe_set *probes, size_t pair, double value)
{
    double low = 0.125, high = 8;
    if (!rfb_kernel_has(probes->trial->problem.kernel, RFB_KERNEL_SHIFT_INVARIANT) ||
        !(probes_stretched(probes, pair, high) < value && value < probes_stretched(probes, pair, low)))
        return NAN;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        if (probes_stretched(probes, pair, middle) > value)
            low = middle;
        else
            high = middle;
    }
    return 1 / low;
}

static bool draw_replicate(const probe_set *probes, rfb_matrix z, replicate *out, rfb_error *error)
{
    rfb_problem problem = probes->trial->problem;
    problem.seed = trial_next_seed(probes->trial);
    rfb_map *map = trial_fit(probes->trial, &problem, error);
    if (!map)
        return false;
    rfb_status status = rfb_map_transform(map, rfb_as_view(probes->points), z, error);
    rfb_map_free(map);
    if (status != RFB_OK)
        return false;

    *out = (replicate){0};
    for (size_t i = 0; i < probes->count; i++) {
        double product = cblas_ddot((int)z.cols, rfb_matrix_row(z, 2 * i), 1, rfb_matrix_row(z, 2 * i + 1), 1);
        out->errors[i] = (product - probes->pairs[i].exact) / probes->pairs[i].scale;
        out->errors[probes->count] += out->errors[i] / (double)probes->count;
        out->mse += pow(out->errors[i], 2) / (double)probes->count;
    }
    if (isfinite(out->mse))
        return true;
    rfb_fail(error, RFB_FAILED, "seed %" G_GUINT64_FORMAT " gives features that are not finite", problem.seed);
    return false;
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Fits with fresh seeds `most` times, or, once there are `least`, until time is up. Returns a GArray of
 * replicate, or adds a finding and returns NULL. */
static GArray *probes_sample(probe_set *probes, size_t least, size_t most)
{
    const rfb_problem *problem = &probes->trial->problem;
    size_t rows = probes->points.rows, width = problem->width;
    g_autofree double *features = g_new0(double, rows *width);
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(replicate));
    double end = thread_seconds() + SAMPLE_SECONDS;
    while (sample->len < least || (sample->len < most && thread_seconds() < end)) {
        replicate next;
        rfb_error error = {0};
        if (!draw_replicate(probes, rfb_matrix_of(features, rows, width, RFB_FLOAT64), &next, &error)) {
            findings_add(probes->findings, OUTCOME_FAIL, probes->trial->subject->kernel_label, "fit",
                         "%s (d = %zu, D = %zu)", error.message, problem->dim, width);
            return NULL;
        }
        g_array_append_val(sample, next);
    }
    probes->fits += sample->len;
    return g_steal_pointer(&sample);
}

/* A bias fails in two steps. A first sample looks at every pair and may raise a suspicion. A second, larger one from
 * fresh seeds then tests only the most suspect pair, in the suspected direction. A false alarm needs both, so its
 * chance is the product of two moderate tail areas, which Student's t gets about right even for skewed estimators;
 * one test at a tiny level would not.
 *
 * With at most 54 samples in a run, 54 x 0.05 x 0.0002 is a nominal false-alarm rate of 0.05%. */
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
        if (score > highest) {
            worst = pair;
            highest = score;
        }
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
        if (misfit < least_misfit) {
            best_factor = factor;
            least_misfit = misfit;
        }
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

/* Whether a sample of replicates agrees with the kernel. It takes more fits to settle a suspicion, and adds a finding
 * if it returns false. */
static bool bias_is_absent(probe_set *probes, const GArray *sample)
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

/* What several samples say of a bias. Start it as zeros. */
typedef struct {
    double widest_standard_error;
    double rank;       /* the size of the bias below, in the fits that chose it */
    char largest[200]; /* its size in the other fits, and its place */
} bias_summary;

/* Half of the fits choose the place and the others measure it, as the largest of many noisy means is mostly noise. */
static void bias_summary_add(bias_summary *summary, const probe_set *probes, const GArray *sample)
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

/* Independent draws give -1. The slack is for structured methods, whose constants change with D. */
static const double SLOWEST_SLOPE = -0.5, RATE_LEVEL = 1e-4;

enum { SAMPLER_FITS = 8, FEWEST_FITS = 16, DATA_FITS = 256, PLAIN_FITS = 512 };

/* A sampler is tried at the narrow width only where m is just above and below d. */
static const struct {
    size_t dim;
    bool narrow_for_samplers;
} dims[] = {{1}, {2}, {5, true}, {20, true}};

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
    double values[PLAIN_FITS], width, paired_mse;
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
    probe_set probes;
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
    *out = (mse_sample){{0},
                        (double)trial.problem.width,
                        probes_paired_mse(&probes),
                        sample->len,
                        trial.unbiased && !uses_data(&trial)};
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

void estimator_check(const verify_subject *subject, GArray *findings)
{
    g_autoptr(GString) slopes = g_string_new(""), ratios = g_string_new("");
    survey self = {.subject = subject, .findings = findings, .slopes = slopes, .ratios = ratios};
    for (size_t i = 0; i < G_N_ELEMENTS(dims); i++)
        if (!examine_dim(&self, dims[i].dim, !subject->costly_fit || dims[i].narrow_for_samplers))
            return;
    /* Only a failure counts at HIGH_DIM, whose fits are too few for the summary. */
    if (subject->costly_fit || examine_size(&self, HIGH_DIM, wide_widths, &(bias_summary){0}, &(mse_sample){0}))
        summarise(&self);
}
