/* A few fits at the sizes where variants are used, which find gross faults in any coordinate or range of columns. One
 * fit is enough to raise a suspicion, because its errors at many pairs are nearly independent. */
#include "verify/suspicion.h"

#include <math.h>

typedef struct {
    size_t dim;
    size_t widths[8]; /* ascending, and ending with 0 */
    rfb_precision precision;
    size_t data_dims; /* the dimension of the subspace in which rows lie, where the pairs are such rows */
    double seconds;   /* for a variant that adapts: the most that one fit past SURE_WIDTH should take */
} size_ladder;

/* Sizes are odd as well as round, lie on both sides of powers of two, and have D below d as well as above. Each list
 * ends with a d of 0. */
static const size_ladder plain_sizes[] = {{13, {256, 4097}},   {64, {512, 8192}},
                                          {201, {191, 3001}},  {1024, {128, 2048}, RFB_FLOAT32},
                                          {1031, {515, 8195}}, {0}};
/* A fit to data can take O(D^3) time, so it climbs by small steps for as long as they are quick. A method
 * that learns its rows' shape can only be expected to converge where they have few dimensions. */
static const size_ladder adaptive_sizes[] = {
    {64, {32, 131, 512}, .data_dims = 8},
    {1031, {131, 512, 1031, 2048, 4099, 8195}, .data_dims = 10, .seconds = 0.7},
    {33, {32, 131, 512, 1031, 2048, 4099, 8195}, .data_dims = 33, .seconds = 3},
    {0}};
/* A biased map that draws nothing, such as a grid or a series, may need a D that is exponential in d. */
static const size_ladder fixed_sizes[] = {{2, {4, 256}, .data_dims = 2}, {5, {16, 1024}, .data_dims = 5}, {0}};

enum { SURE_WIDTH = 1031 };
/* The declared bias of a structured map is small from this d on, and below it may outweigh the variance. */
enum { LEAST_BIASED_DIM = 64 };
enum { DATA_PAIRS = 128, RANDOM_PAIRS = 32, RANGES = 32, ONE_HOT_PAIRS = 128, MOST_GROUPS = 4 };

/* In units of sigma: about where the kernel is most sensitive to a fault. */
static const double DISTANCE = 1.4;
/* Independent draws give -1. The slack is for structured methods, whose constants change with D, and for the noise
 * between widths that are close. */
static const double SLOWEST_SLOPE = -0.5, SLOWEST_ADAPTIVE_SLOPE = -0.25;
/* A biased variant may not have this mean error at any pair of a wide map. */
static const double GROSS_BIAS = 0.1;
/* Repeating a fifth of the frequencies passes the first. A constant column or two of padding pass the second. */
static const double MOST_REPEATS = 1.35, MOST_IDLE = 2.5;
/* Structure raises the MSE at middling distances in general directions, but not along an axis, and hardly at
 * FAR_DISTANCE. There, a right map of equal weights has at most the offset form's MSE, which is 1.18 times independent
 * sampling's at DISTANCE on the Gaussian. */
static const double HIGHEST_EVEN_RATIO = 1.5, FAR_DISTANCE = 3;
/* The most MSE over that of the built-in in --like, and over plain Nystrom's for any other projection. */
static const double HIGHEST_LIKE_RATIO = 1.25, HIGHEST_PROJECTION_RATIO = 1.5;
/* In standard deviations: what is suspicious in the mean of a group, and at the worst pair. They set only the time and
 * the power, since a suspicion is settled by fresh fits. */
static const double GROUP_SCORE = 3.5, PAIR_SCORE = 4.5;
/* The variance in which those are measured is at most this many times independent sampling's. */
static const double WIDEST_SPREAD = 8;
/* The large sizes get half of FALSE_ALARM_LEVEL. A round makes fewer tests than this. */
enum { MOST_TESTS = 150 };
/* The speed at which a declared cost is taken to run, in flops per second. */
static const double NOMINAL_SPEED = 3e10;

typedef struct {
    const verify_subject *subject;
    probe_set probes;
    probe_group groups[MOST_GROUPS]; /* in the order of their pairs, of which `every_axis` come last */
    size_t group_count;
    probe_group every_axis;
    probe_group axes;    /* a pair for each axis: `every_axis`, or at a small d the last of `groups` */
    probe_group one_hot; /* only at a small d, where its many pairs are cheap */
    bool on_data;        /* the pairs are rows like the training rows */
    double level;
    size_t comparisons; /* the fits that were held to a built-in's */
} examiner;

/* One fit. */
typedef struct {
    size_t width;
    double mse[MOST_GROUPS], seconds;
} rung;

static void add_groups(examiner *self)
{
    probe_set *probes = &self->probes;
    size_t dim = probes->trial->problem.dim;
    probe_group *next = self->groups;
    if (self->on_data) {
        *next++ = probes_add_data(probes, DATA_PAIRS);
    } else {
        probes_add_diagonal(probes, DISTANCE);
        *next++ = probes_add_random(probes, RANDOM_PAIRS, DISTANCE);
        *next++ = probes_add_ranges(probes, dim > 2 * (size_t)RANGES ? RANGES : dim, DISTANCE);
        if (dim > 2 * (size_t)RANGES)
            self->every_axis = probes_add_ranges(probes, dim, DISTANCE);
        else if (probes->trial->unbiased && !self->subject->adapts)
            self->one_hot = probes_add_one_hot(probes, ONE_HOT_PAIRS, FAR_DISTANCE);
        self->axes = self->every_axis.count ? self->every_axis : next[-1];
    }
    self->group_count = (size_t)(next - self->groups);
    probes_finish(probes);
}

static bool clears(const examiner *self, bool suspicious, suspicion suspected)
{
    bool is_expected =
        self->subject->options.high_mse && (suspected.quantity != SUSPECT_BIAS || !self->probes.trial->unbiased);
    return !suspicious || is_expected || suspicion_is_cleared(&self->probes, suspected, self->level);
}

/* The standard deviation of one pair's error: as measured on the group, within what a right variant can have. */
static double spread_of(const examiner *self, probe_group group, const double *errors, size_t width)
{
    double independent = probes_independent_mse(&self->probes, group, width), mse = group_mse(group, errors);
    return sqrt(isnan(independent) ? mse : independent * CLAMP(mse / independent, 1, WIDEST_SPREAD));
}

static bool is_centred(const examiner *self, probe_group group, const double *errors, size_t width, double threshold)
{
    double mean = group_mean(group, errors);
    return clears(self, fabs(mean) > threshold,
                  (suspicion){SUSPECT_BIAS, group, width, 0, NEGLIGIBLE_BIAS, copysign(1, mean), threshold / 4});
}

/* It is suspicious at `margin` times the limit. */
static bool has_modest_mse(const examiner *self, probe_group group, const double *errors, size_t width, double margin)
{
    double independent = probes_independent_mse(&self->probes, group, width);
    double limit = probes_highest_ratio(&self->probes, group, width);
    return clears(self, independent > 0 && group_mse(group, errors) > margin * limit * independent,
                  (suspicion){SUSPECT_MSE, group, width, 0, limit});
}

/* `all` has the pairs that were measured. A declared bias may fall with D, so it is settled at the width `wide`. */
static bool judge_errors(const examiner *self, probe_group all, const double *errors, size_t width, size_t wide)
{
    const probe_set *probes = &self->probes;
    size_t worst = 0;
    for (size_t i = 0; i < all.count; i++)
        worst = fabs(errors[i]) > fabs(errors[worst]) ? i : worst;
    probe_group pair = probes_alone(probes, worst), diagonal = probes_alone(probes, 0);
    double spread = spread_of(self, all, errors, width), pair_threshold = PAIR_SCORE * spread;
    if (!probes->trial->unbiased)
        return clears(self, fabs(errors[worst]) > fmax(pair_threshold, GROSS_BIAS),
                      (suspicion){SUSPECT_BIAS, pair, wide, 0, GROSS_BIAS, copysign(1, errors[worst])});

    double pooled_threshold = GROUP_SCORE * spread / sqrt((double)all.count);
    if (!is_centred(self, pair, errors, width, pair_threshold) ||
        !is_centred(self, all, errors, width, pooled_threshold) ||
        !has_modest_mse(self, pair, errors, width, pow(PAIR_SCORE, 2) / 2) ||
        !has_modest_mse(self, diagonal, errors, width, 3))
        return false;
    for (size_t i = 0; i < self->group_count; i++)
        if (!has_modest_mse(self, self->groups[i], errors, width, 1.3))
            return false;
    trial_report_missed_bias(probes->trial, probes->findings, width, subject_rounds(self->subject),
                             pair_threshold + POWER_MARGIN * spread,
                             pooled_threshold * (1 + POWER_MARGIN / GROUP_SCORE));
    return true;
}

/* A group that is not within `all` was not measured, and passes. */
static bool is_near_independent(const examiner *self, probe_group group, probe_group all, const double *errors,
                                size_t width)
{
    if (!group.count || group.first + group.count > all.count)
        return true;
    double independent = probes_independent_mse(&self->probes, group, width);
    return clears(self, group_mse(group, errors) > HIGHEST_EVEN_RATIO * independent,
                  (suspicion){SUSPECT_MSE, group, width, 0, HIGHEST_EVEN_RATIO});
}

/* A method that resamples its frequencies by the data repeats some by design. */
static bool uses_its_columns(const examiner *self, const rfb_map *map, column_use *use)
{
    const verify_subject *subject = self->subject;
    if (self->on_data || subject->adapts || subject->variant->heavy_tailed ||
        !rfb_kernel_has(subject->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return true;
    size_t width = rfb_map_problem(map)->width;
    return column_use_measure(&self->probes, map, use) &&
           clears(self, use->idle > MOST_IDLE, (suspicion){SUSPECT_IDLE, .width = width, .limit = MOST_IDLE}) &&
           clears(self, use->repeats > MOST_REPEATS,
                  (suspicion){SUSPECT_REPEATS, .width = width, .limit = MOST_REPEATS});
}

static bool falls(const examiner *self, const rung *below, const rung *above)
{
    double limit = pow((double)above->width / (double)below->width,
                       self->subject->adapts ? SLOWEST_ADAPTIVE_SLOPE : SLOWEST_SLOPE);
    /* With few dimensions, one fit's errors go together and say little of the MSE. */
    if (!self->on_data && self->probes.trial->problem.dim < LEAST_BIASED_DIM)
        return true;
    for (size_t i = 0; i < self->group_count; i++)
        if (!clears(self, above->mse[i] > fmax(limit * below->mse[i], NEGLIGIBLE_BIAS * NEGLIGIBLE_BIAS),
                    (suspicion){SUSPECT_RATE, self->groups[i], above->width, below->width, limit}))
            return false;
    return true;
}

static bool reference_accepts(const examiner *self, const reference_variant *reference, size_t width)
{
    rfb_problem problem = self->probes.trial->problem;
    problem.width = width;
    problem.settings = reference->settings;
    problem.host_data = NULL;
    rfb_description description = rfb_describe(rfb_variant_find(reference->name), &problem);
    return !*description.declined && description.map_bytes + description.fit_bytes <= self->subject->options.memory;
}

/* A map that projects onto something drawn from its data should do as well as one that samples its landmarks
 * uniformly, so it is held to `nystrom` unless --like names another built-in. */
static bool choose_reference(const examiner *self, const rfb_map *map, reference_variant *reference)
{
    const verify_subject *subject = self->subject;
    *reference = subject->options.like;
    if (*reference->name)
        return true;
    *reference = (reference_variant){"nystrom", rfb_settings_default(rfb_variant_find("nystrom")->params)};
    return self->on_data && subject->adapts && subject->draws && !subject->options.high_mse &&
           rfb_map_problem(map)->width <= SURE_WIDTH && probes_lie_below(&self->probes, map);
}

static bool keeps_up(examiner *self, const rfb_map *map, probe_group all, const double *errors)
{
    const probe_set *probes = &self->probes;
    size_t width = rfb_map_problem(map)->width;
    /* Methods hardly differ at the far one-hot pairs, which come last and would only dilute the ratio. */
    all.count -= self->one_hot.count;
    reference_variant reference;
    if (!choose_reference(self, map, &reference) || !reference_accepts(self, &reference, width))
        return true;
    g_autofree double *reference_errors = g_new0(double, probes->pairs->len);
    rfb_map *other = probes_fit_reference(probes, &reference, width, rfb_map_problem(map)->seed);
    bool measured = other && probes_errors(probes, other, all, reference_errors);
    rfb_map_free(other);
    self->comparisons++;
    double limit = *self->subject->options.like.name ? HIGHEST_LIKE_RATIO : HIGHEST_PROJECTION_RATIO;
    double highest = fmax(limit * group_mse(all, reference_errors), NEGLIGIBLE_BIAS * NEGLIGIBLE_BIAS);
    suspicion suspected = {SUSPECT_LIKE, all, width, .limit = limit, .reference = &reference};
    return measured && (group_mse(all, errors) <= highest || suspicion_is_cleared(probes, suspected, self->level));
}

/* Every axis gets a pair of its own at the first width only, where that is cheap. */
static bool climb(examiner *self, const rung *below, rung *next, uint64_t seed, size_t wide)
{
    const probe_set *probes = &self->probes;
    probe_group all = {0, probes->pairs->len - (below ? self->every_axis.count : 0), "on average over all pairs"};
    g_autofree double *errors = g_new0(double, probes->pairs->len);
    gint64 start = g_get_monotonic_time();
    rfb_map *map = probes_fit(probes, next->width, seed);
    next->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    column_use use = {0};
    bool passed = map && probes_errors(probes, map, all, errors) && uses_its_columns(self, map, &use);
    for (size_t i = 0; i < self->group_count; i++)
        next->mse[i] = group_mse(self->groups[i], errors);
    passed = passed && (self->on_data || judge_errors(self, all, errors, next->width, wide)) &&
             (!use.is_even || !probes->trial->unbiased ||
              (is_near_independent(self, self->axes, all, errors, next->width) &&
               is_near_independent(self, self->one_hot, all, errors, next->width))) &&
             (!below || falls(self, below, next)) && keeps_up(self, map, all, errors);
    rfb_map_free(map);
    if (!passed)
        return false;
    /* Fitting the data is pointless if it ends far behind sampling that ignores them. */
    return !self->on_data || !self->subject->adapts || next->width < SURE_WIDTH ||
           has_modest_mse(self, all, errors, next->width, 1);
}

/* The nearest width from `width` on that the variant accepts, or 0. Some need whole pairs or whole blocks. */
static size_t accepted_width(const verify_subject *subject, rfb_problem problem, size_t width)
{
    size_t multiples[] = {1, 2, 2 * problem.dim, (size_t)1 << g_bit_storage(width - 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++) {
        problem.width = (width + multiples[i] - 1) / multiples[i] * multiples[i];
        if (problem.width < 2 * width && !*rfb_describe(subject->variant, &problem).declined)
            return problem.width;
    }
    return 0;
}

/* Why this fit is left out, or NULL. A declared cost keeps the output the same from run to run; without one, the last
 * fit's time is scaled as for a factorisation. */
static const char *excuse(const examiner *self, const size_ladder *ladder, const rung *below, size_t width)
{
    const verify_subject *subject = self->subject;
    rfb_problem problem = self->probes.trial->problem;
    problem.width = width;
    rfb_description description = rfb_describe(subject->variant, &problem);
    size_t rows = 2 * (self->probes.pairs->len - (below ? self->every_axis.count : 0));
    size_t own = (rows * width + (2 * self->probes.pairs->len + problem.train.raw.rows) * problem.dim) * sizeof(double);
    if (description.map_bytes + description.fit_bytes + own > subject->options.memory)
        return "it needs more memory; see --memory";
    if (!subject->adapts || !below || width <= SURE_WIDTH)
        return NULL;
    double seconds = subject->variant->cost ? rfb_variant_cost(subject->variant, &problem).fit / NOMINAL_SPEED
                                            : below->seconds * pow((double)width / (double)below->width, 3);
    /* An unbiased variant has more tests, whose suspicions take further fits. */
    double allowed = ladder->seconds * (double)subject_rounds(subject) / (subject->unbiased ? 2 : 1);
    return seconds > allowed ? "a fit would be slow; see --fits" : NULL;
}

typedef struct {
    GString *slopes, *ratios;
    size_t dim, width; /* the largest that were fitted */
    size_t comparisons;
} ladder_summary;

static void summarise(ladder_summary *summary, const examiner *self, const rung *first, const rung *last)
{
    const verify_trial *trial = self->probes.trial;
    size_t dim = trial->problem.dim;
    summary->comparisons += self->comparisons;
    summary->dim = MAX(summary->dim, dim);
    summary->width = MAX(summary->width, last->width);
    double ratio = last->mse[0] / probes_independent_mse(&self->probes, self->groups[0], last->width);
    if (isfinite(ratio))
        g_string_append_printf(summary->ratios, ", %.2g at d = %zu", ratio, dim);
    if (first == last || (!self->on_data && dim < LEAST_BIASED_DIM))
        return;
    if (last->mse[0] < NEGLIGIBLE_BIAS * NEGLIGIBLE_BIAS)
        g_string_append_printf(summary->slopes, ", nearly exact at d = %zu", dim);
    else
        g_string_append_printf(summary->slopes, ", %.1f at d = %zu",
                               log(last->mse[0] / first->mse[0]) / log((double)last->width / (double)first->width),
                               dim);
    if (!trial->unbiased && !self->subject->options.high_mse)
        findings_add_missed(self->probes.findings, self->subject->kernel_label, dim, last->width, last->mse[0],
                            "a fault that adds less than its own error there, about %.2g", sqrt(last->mse[0]));
}

/* Each step up gets training rows for its own width, so that a width that is left out costs nothing. */
static size_t plan_rung(examiner *self, const size_ladder *ladder, const rung *below, size_t wanted)
{
    verify_trial *trial = self->probes.trial;
    if (self->on_data && self->subject->adapts)
        trial_grow_rows(trial, wanted);
    size_t width = accepted_width(self->subject, trial->problem, wanted);
    const char *why = width ? excuse(self, ladder, below, width) : "the variant declines it";
    if (why)
        findings_add_missed(self->probes.findings, self->subject->kernel_label, ladder->dim, wanted, INFINITY,
                            "anything from this D on, as %s", why);
    return why ? 0 : width;
}

/* The width after the first, or the first if that is left out. */
static size_t second_width(const examiner *self, const size_ladder *ladder, const rung *first)
{
    size_t width = accepted_width(self->subject, self->probes.trial->problem, ladder->widths[1]);
    return width && !excuse(self, ladder, first, width) ? width : first->width;
}

static bool climb_ladder(examiner *self, const size_ladder *ladder, ladder_summary *summary)
{
    verify_trial *trial = self->probes.trial;
    rung rungs[G_N_ELEMENTS(ladder->widths)];
    size_t count = 0, rounds = subject_rounds(self->subject);
    for (size_t round = 0; round < rounds; round++) {
        uint64_t seed = trial_next_seed(trial);
        for (size_t i = 0; ladder->widths[i] && (!round || i < count); i++) {
            const rung *below = i ? &rungs[i - 1] : NULL;
            if (!round && !(rungs[i].width = plan_rung(self, ladder, below, ladder->widths[i])))
                break;
            count = MAX(count, i + 1);
            if (!climb(self, below, &rungs[i], seed, i ? rungs[i].width : second_width(self, ladder, &rungs[0])))
                return false;
        }
    }
    if (count)
        summarise(summary, self, &rungs[0], &rungs[count - 1]);
    return true;
}

static bool examine_ladder(const verify_subject *subject, const size_ladder *ladder, ladder_summary *summary,
                           GArray *findings)
{
    size_t first = ladder->widths[0], dim = ladder->dim;
    const size_t widths[] = {first, first + first % 2, (size_t)1 << g_bit_storage(first), 2 * dim, 0};
    g_auto(verify_trial) trial = {0};
    if (dim > subject->options.max_dim || !trial_init(&trial, subject, dim, widths)) {
        findings_add_missed(findings, subject->kernel_label, dim, first, INFINITY, "anything at this d, as %s",
                            dim > subject->options.max_dim ? "it is past --max-dim" : "the variant declines it");
        return true;
    }
    examiner self = {subject, .on_data = !trial.unbiased && (subject->adapts || !subject->draws),
                     .level = FALSE_ALARM_LEVEL / 2 / MOST_TESTS / (double)subject_rounds(subject)};
    if (!trial.unbiased && !self.on_data && dim < LEAST_BIASED_DIM)
        return true;
    rfb_problem other = trial.problem;
    other.precision = ladder->precision;
    if (!*rfb_describe(subject->variant, &other).declined)
        trial.problem = other;
    if (self.on_data)
        trial_flatten_rows(&trial, ladder->data_dims);
    probes_init(&self.probes, &trial, findings);
    add_groups(&self);
    bool passed = climb_ladder(&self, ladder, summary);
    probes_clear(&self.probes);
    return passed;
}

static void report_comparisons(const verify_subject *subject, size_t count, GArray *findings)
{
    const char *kernel = subject->kernel_label, *like = subject->options.like.name;
    if (count)
        findings_add(findings, OUTCOME_PASS, kernel, "like", "no MSE was found above %.3g times that of %s in %zu fits",
                     *like ? HIGHEST_LIKE_RATIO : HIGHEST_PROJECTION_RATIO, *like ? like : "nystrom", count);
    else if (*like)
        findings_add(findings, OUTCOME_FAIL, kernel, "like",
                     "it could not be held to %s at any large size; choose kernels that both take with --kernel", like);
}

void large_sizes_check(const verify_subject *subject, GArray *findings)
{
    const char *kernel = subject->kernel_label;
    if (subject->learns_kernel) {
        report_comparisons(subject, 0, findings);
        findings_add(findings, OUTCOME_NOTE, kernel, UNCHECKED, "it is fitted to the targets, and not to the kernel");
        return;
    }
    g_autoptr(GString) slopes = g_string_new(""), ratios = g_string_new("");
    ladder_summary summary = {slopes, ratios};
    const size_ladder *ladder = subject->adapts                       ? adaptive_sizes
                                : subject->draws || subject->unbiased ? plain_sizes
                                                                      : fixed_sizes;
    for (; ladder->dim; ladder++)
        if (!examine_ladder(subject, ladder, &summary, findings))
            return;
    bool rate_judged = slopes->len && !subject->options.high_mse;
    if (ratios->len)
        findings_add(findings, subject->unbiased ? OUTCOME_PASS : OUTCOME_NOTE, kernel, "large",
                     "up to d = %zu and D = %zu; one fit's MSE over independent sampling's:%s", summary.dim,
                     summary.width, ratios->str + 1);
    if (slopes->len)
        findings_add(findings, rate_judged ? OUTCOME_PASS : OUTCOME_NOTE, kernel, "rate",
                     "one fit's slope of log MSE in log D:%s", slopes->str + 1);
    report_comparisons(subject, summary.comparisons, findings);
    if (!subject->unbiased && !rate_judged && !summary.comparisons)
        findings_add(findings, OUTCOME_NOTE, kernel, UNCHECKED, "it counts as biased, and %s",
                     subject->options.high_mse ? "--high-mse allows an error that does not fall"
                                               : "was not fitted at two large widths");
}
