#include "verify/suspicion.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { SCATTERED_ROWS = 64, SCATTERED_PAIRS = SCATTERED_ROWS * (SCATTERED_ROWS - 1) / 2 };
/* In units of sigma. So far out, the features of distinct frequencies are uncorrelated however those were drawn. */
static const double SCATTER = 20;
/* D times the sum of the columns' squared weights is 1 if those are equal, and more otherwise. */
static const double MOST_UNEVEN = 1.1;

bool column_use_measure(const probe_set *probes, const rfb_map *map, column_use *use)
{
    verify_trial *trial = probes->trial;
    size_t dim = trial->problem.dim, width = rfb_map_problem(map)->width;
    g_autofree double *rows = g_new(double, SCATTERED_ROWS *dim);
    for (size_t i = 0; i < SCATTERED_ROWS * dim; i++)
        rows[i] = rfb_rng_normal(&trial->rng);
    for (size_t i = 0; i < SCATTERED_ROWS; i++)
        kernel_set_length(trial->problem.kernel, rows + i * dim, dim, SCATTER);
    g_autofree double *z = probes_features(probes, map, rfb_view_of(rows, SCATTERED_ROWS, dim, RFB_FLOAT64));
    if (!z)
        return false;

    double uncorrelated = 0, idle = 0, zeros = 0;
    for (size_t j = 0; j < width; j++) {
        double squares = 0, column_zeros = 0;
        bool varies = false;
        for (size_t i = 0; i < SCATTERED_ROWS; i++) {
            squares += z[i * width + j] * z[i * width + j];
            column_zeros += z[i * width + j] == 0;
            varies |= z[i * width + j] != z[j];
        }
        uncorrelated += pow(squares / SCATTERED_ROWS, 2);
        idle += !varies;
        zeros += varies ? column_zeros : 0;
    }
    double gram[SCATTERED_ROWS][SCATTERED_ROWS], products[SCATTERED_PAIRS], *next = products;
    rfb_syrk(1, rfb_view_of(z, SCATTERED_ROWS, width, RFB_FLOAT64), RFB_PLAIN, 0,
             rfb_matrix_of(gram, SCATTERED_ROWS, SCATTERED_ROWS, RFB_FLOAT64));
    for (size_t i = 0; i < SCATTERED_ROWS; i++)
        for (size_t j = 0; j < i; j++)
            *next++ = gram[i][j];
    /* A sparse map, or one that vanishes far from the origin, leaves columns empty by design. */
    bool is_dense = uncorrelated > 0 && zeros < (double)width - idle;
    *use = is_dense ? (column_use){gsl_stats_variance(products, 1, SCATTERED_PAIRS) / uncorrelated, idle,
                                   uncorrelated * (double)width < MOST_UNEVEN}
                    : (column_use){1, 0};
    return true;
}

/* The quantity in one fit, which it frees; but for a ratio of two fits' MSEs, only this one's MSE. */
static bool observe(const probe_set *probes, const suspicion *suspected, rfb_map *map, double *value)
{
    if (!map)
        return false;
    bool measured;
    if (suspected->quantity == SUSPECT_REPEATS || suspected->quantity == SUSPECT_IDLE) {
        column_use use = {0};
        measured = column_use_measure(probes, map, &use);
        *value = suspected->quantity == SUSPECT_REPEATS ? use.repeats : use.idle;
    } else {
        g_autofree double *errors = g_new0(double, probes->pairs->len);
        measured = probes_errors(probes, map, suspected->group, errors);
        *value = suspected->quantity == SUSPECT_BIAS ? group_mean(suspected->group, errors)
                                                     : group_mse(suspected->group, errors);
        if (suspected->quantity == SUSPECT_MSE)
            *value /= probes_independent_mse(probes, suspected->group, suspected->width);
    }
    rfb_map_free(map);
    return measured;
}

/* The MSE that such a ratio is divided by. One seed for both fits takes much of the noise out of it where their draws
 * are related, as at two widths of a nested map. */
static bool observe_baseline(const probe_set *probes, const suspicion *suspected, uint64_t seed, double *value)
{
    if (suspected->reference)
        return observe(probes, suspected, probes_fit_reference(probes, suspected->reference, suspected->width, seed),
                       value);
    return !suspected->narrower || observe(probes, suspected, probes_fit(probes, suspected->narrower, seed), value);
}

/* An MSE is skewed, and its cube root nearly normal. */
static double excess_of(const suspicion *suspected, double value, double baseline)
{
    switch (suspected->quantity) {
    case SUSPECT_BIAS:
        return suspected->sign * value - suspected->limit;
    case SUSPECT_MSE:
        return cbrt(value) - cbrt(suspected->limit);
    case SUSPECT_RATE:
    case SUSPECT_LIKE:
        return cbrt(value) - cbrt(fmax(suspected->limit * baseline, NEGLIGIBLE_BIAS * NEGLIGIBLE_BIAS));
    default:
        return value - suspected->limit;
    }
}

static void report(const probe_set *probes, const suspicion *suspected, const double *values, const double *baselines,
                   size_t count)
{
    const char *kernel = probes->trial->subject->kernel_label, *place = suspected->group.place;
    const rfb_problem *problem = &probes->trial->problem;
    g_autofree char *figure = findings_mean_figure(values, count);
    g_autofree char *size = g_strdup_printf("d = %zu, D = %zu%s", problem->dim, suspected->width,
                                            problem->precision == RFB_FLOAT32 ? ", float32" : "");
    switch (suspected->quantity) {
    case SUSPECT_BIAS:
        findings_add(probes->findings, OUTCOME_FAIL, kernel, "bias", "the mean error over %zu seeds is %s %s (%s)%s",
                     count, figure, place, size,
                     probes->trial->unbiased ? "" : ", which is gross even for a biased variant; " HIGH_MSE_ADVICE);
        break;
    case SUSPECT_MSE:
        findings_add(probes->findings, OUTCOME_FAIL, kernel, "mse",
                     "the MSE is %s times independent sampling's %s, past the limit of %.2g (%s); " HIGH_MSE_ADVICE,
                     figure, place, suspected->limit, size);
        break;
    case SUSPECT_RATE:
        findings_add(probes->findings, OUTCOME_FAIL, kernel, "rate",
                     "the MSE %s is %.2g (%s) against %.2g at D = %zu, where independent draws would fall "
                     "%.2g-fold; " HIGH_MSE_ADVICE,
                     place, gsl_stats_mean(values, 1, count), size, gsl_stats_mean(baselines, 1, count),
                     suspected->narrower, (double)suspected->width / (double)suspected->narrower);
        break;
    case SUSPECT_LIKE:
        findings_add(probes->findings, OUTCOME_FAIL, kernel, "like",
                     "the MSE %s is %.2g times that of %s, past the limit of %.3g (%s)%s", place,
                     gsl_stats_mean(values, 1, count) / gsl_stats_mean(baselines, 1, count), suspected->reference->name,
                     suspected->limit, size, *probes->trial->subject->options.like.name ? "" : "; " HIGH_MSE_ADVICE);
        break;
    case SUSPECT_REPEATS:
        findings_add(probes->findings, OUTCOME_FAIL, kernel, "repeats",
                     "columns or frequencies repeat: far apart, estimates have %s times the variance that distinct "
                     "ones give (%s); " HIGH_MSE_ADVICE,
                     figure, size);
        break;
    case SUSPECT_IDLE:
        findings_add(probes->findings, OUTCOME_FAIL, kernel, "idle",
                     "%.0f columns are the same for every row (%s); " HIGH_MSE_ADVICE, gsl_stats_mean(values, 1, count),
                     size);
        break;
    }
}

/* The test is made each time that the fits have doubled, and these looks share the level. Giving up early can only
 * make a false alarm rarer. */
enum { FIRST_LOOK = 4, LOOKS = 4, MOST_FITS = FIRST_LOOK << (LOOKS - 1) };

bool suspicion_is_cleared(const probe_set *probes, suspicion suspected, double level)
{
    size_t rounds = subject_rounds(probes->trial->subject), most = rounds * MOST_FITS, look = rounds * FIRST_LOOK;
    g_autofree double *values = g_new(double, most), *baselines = g_new0(double, most), *excess = g_new(double, most);
    for (size_t i = 0; i < most; i++) {
        uint64_t seed = trial_next_seed(probes->trial);
        if (!observe(probes, &suspected, probes_fit(probes, suspected.width, seed), &values[i]) ||
            !observe_baseline(probes, &suspected, seed, &baselines[i]))
            return false;
        excess[i] = excess_of(&suspected, values[i], baselines[i]);
        size_t count = i + 1;
        if (count > rounds && gsl_stats_mean(excess, 1, count) <= suspected.least_excess)
            return true;
        if (count < look)
            continue;
        if (mean_is_positive(excess, count, level / LOOKS)) {
            report(probes, &suspected, values, baselines, count);
            return false;
        }
        look *= 2;
    }
    return true;
}
