/* The rules that hold for every draw of every variant. `verify` and the test suite both run them. */
#include "common/buffer.h"
#include "verify/trial.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <rffbench/linalg.h>
#include <string.h>

/* More rows than one vector register holds, and no multiple of any. */
enum { CASE_ROWS = 37 };

/* One fitted map and its features of some rows, against which the rules compare. */
typedef struct contract_case {
    verify_trial *trial;
    rfb_problem problem;
    bool is_first; /* of the sizes that the variant accepts */
    rfb_map *map;
    rfb_view x, other_x;
    double *features;                    /* of x, as float64 */
    double *allowance;                   /* for each column: how far rounding may move it */
    const struct contract_case *float64; /* for a float32 case, its float64 twin; else NULL */
    char fault[300];                     /* why the last call returned false or NULL */
} contract_case;

/* Unused elements around each matrix, and bytes after the scratch. In either precision, all ones is a NaN. */
enum { MARGIN = 3, SCRATCH_MARGIN = 4096, UNTOUCHED = 0xFF };

/* Fills `fault` and returns false. */
G_GNUC_PRINTF(2, 3) static bool case_fault(contract_case *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(self->fault, sizeof self->fault, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_untouched(const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    return byte[0] == UNTOUCHED && memcmp(byte, byte + 1, size - 1) == 0;
}

static size_t matrix_bytes(rfb_matrix matrix)
{
    return matrix.rows * matrix.stride * rfb_element_size(matrix.precision);
}

static rfb_matrix new_frame(size_t rows, size_t cols, rfb_precision precision)
{
    rfb_matrix frame = rfb_matrix_of(NULL, rows + 2 * (size_t)MARGIN, cols + MARGIN, precision);
    frame.data = memset(g_malloc(matrix_bytes(frame)), UNTOUCHED, matrix_bytes(frame));
    return frame;
}

static rfb_matrix inside(rfb_matrix frame)
{
    return rfb_matrix_block(frame, MARGIN, 0, frame.rows - 2 * (size_t)MARGIN, frame.cols - MARGIN);
}

static bool inspect_frame(contract_case *self, rfb_matrix frame)
{
    rfb_matrix z = inside(frame);
    for (size_t i = 0; i < frame.rows; i++)
        for (size_t j = 0; j < frame.cols; j++) {
            bool wanted = i >= MARGIN && i < MARGIN + z.rows && j < z.cols;
            bool written = !is_untouched(rfb_matrix_block(frame, i, j, 1, 1).data, rfb_element_size(z.precision));
            if (!wanted && written)
                return case_fault(self, "transform writes outside z; keep to z.rows and z.cols, and step by z.stride");
            if (wanted && !written)
                return case_fault(self,
                                  "transform leaves column %zu of %zu unwritten in row %zu, or computes it from "
                                  "memory that it never wrote",
                                  j + 1, z.cols, i - MARGIN + 1);
            if (wanted && !isfinite(rfb_get(rfb_as_view(frame), i, j)))
                return case_fault(self, "column %zu of %zu is not finite", j + 1, z.cols);
        }
    return true;
}

static bool transform_blocks(contract_case *self, const rfb_map *map, rfb_view x, rfb_matrix z, size_t height)
{
    bool contained = true;
    for (size_t row = 0; row < x.rows && contained; row += height) {
        size_t rows = MIN(height, x.rows - row), bytes = rfb_map_scratch_bytes(map, rows);
        char *scratch = memset(buffer_new(bytes + SCRATCH_MARGIN), UNTOUCHED, bytes + SCRATCH_MARGIN);
        rfb_map_transform_block(map, rfb_view_block(x, row, 0, rows, x.cols), rfb_matrix_block(z, row, 0, rows, z.cols),
                                scratch);
        contained = is_untouched(scratch + bytes, SCRATCH_MARGIN);
        buffer_free(scratch);
    }
    return contained || case_fault(self, "transform uses more scratch than describe asks for");
}

/* Features of `x` in blocks of `height` rows, as float64. It returns NULL if the variant leaves one unwritten or not
 * finite, or writes anywhere else. */
static double *case_features(contract_case *self, const rfb_map *map, rfb_view x, size_t height)
{
    const rfb_problem *problem = rfb_map_problem(map);
    /* Only the case's own rows are given in its precision: shifted or nudged ones must keep all their digits. */
    rfb_matrix input = new_frame(x.rows, x.cols, x.data == self->x.data ? problem->precision : RFB_FLOAT64);
    rfb_matrix output = new_frame(x.rows, problem->width, problem->precision);
    rfb_copy_scaled(x, 1, inside(input));
    double *features = NULL;
    if (transform_blocks(self, map, rfb_as_view(inside(input)), inside(output), height) &&
        inspect_frame(self, output)) {
        features = g_new(double, x.rows * problem->width);
        rfb_copy_scaled(rfb_as_view(inside(output)), 1, rfb_matrix_of(features, x.rows, problem->width, RFB_FLOAT64));
    }
    if (features && rfb_measure_gap(rfb_as_view(inside(input)), 1, x).sum_squares != 0) {
        case_fault(self, "transform changes its input rows");
        g_clear_pointer(&features, g_free);
    }
    g_free(input.data);
    g_free(output.data);
    return features;
}

static rfb_map *fit(contract_case *self, const rfb_problem *problem)
{
    rfb_error error = {0};
    rfb_map *map = trial_fit(self->trial, problem, &error);
    if (!map)
        case_fault(self, "fit fails: %s", error.message);
    return map;
}

/* The same from a new fit, in one block. */
static double *case_refit(contract_case *self, const rfb_problem *problem, rfb_view x)
{
    rfb_map *map = fit(self, problem);
    if (!map)
        return NULL;
    double *features = case_features(self, map, x, x.rows);
    rfb_map_free(map);
    return features;
}

/* A fixed share of a row's length, plus a multiple of what rounding the inputs does to the column. The second part is
 * large for the huge frequencies of a heavy-tailed law. */
static bool measure_allowance(contract_case *self)
{
    const contract_case *exact = self->float64 ? self->float64 : self;
    size_t rows = self->x.rows, dim = self->x.cols, width = self->problem.width;
    /* A variant may work in float32 whatever it is asked for, as PyTorch does by default. */
    bool is_rounded = true;
    for (size_t i = 0; i < rows * width; i++)
        is_rounded &= self->features[i] == (double)(float)self->features[i];
    double nudge = is_rounded ? 0x1p-22 : 0x1p-44, share = is_rounded ? 1e-3 : 1e-8;
    g_autofree double *nudged = g_new(double, rows *dim);
    for (size_t i = 0; i < rows * dim; i++)
        nudged[i] = rfb_get(self->x, i / dim, i % dim) * (1 + nudge * rfb_rng_normal(&self->trial->rng));
    g_autofree double *moved = case_features(self, exact->map, rfb_view_of(nudged, rows, dim, RFB_FLOAT64), rows);
    if (!moved)
        return false;

    double length = 0;
    for (size_t i = 0; i < rows; i++)
        length = fmax(length, cblas_dnrm2((int)width, self->features + i * width, 1));
    self->allowance = g_new0(double, width);
    for (size_t i = 0; i < rows * width; i++)
        self->allowance[i % width] =
            fmax(self->allowance[i % width], share * length + 32 * fabs(moved[i] - exact->features[i]));
    return true;
}

static bool case_fit(contract_case *self)
{
    self->map = fit(self, &self->problem);
    return self->map != NULL;
}

/* Fills the features and the allowance, which the later rules use. */
static bool case_start(contract_case *self)
{
    self->features = case_features(self, self->map, self->x, self->x.rows);
    return self->features && measure_allowance(self);
}

static void case_clear(contract_case *self)
{
    g_clear_pointer(&self->map, rfb_map_free);
    g_clear_pointer(&self->features, g_free);
    g_clear_pointer(&self->allowance, g_free);
}

static bool case_same_bits(const contract_case *self, const double *features, const double *others)
{
    return memcmp(features, others, self->x.rows * self->problem.width * sizeof(double)) == 0;
}

/* Whether `others`, of `width` columns, is `factor` times the case's first columns, up to rounding. A fault starts
 * with `what`. */
static bool case_agrees(contract_case *self, const double *others, size_t width, double factor, const char *what)
{
    for (size_t i = 0; i < self->x.rows; i++)
        for (size_t j = 0; j < width; j++) {
            double expected = factor * self->features[i * self->problem.width + j], found = others[i * width + j];
            if (fabs(found - expected) > factor * self->allowance[j])
                return case_fault(self, "%s: column %zu is %.9g, not %.9g", what, j + 1, found, expected);
        }
    return true;
}

/* The root mean square error of the kernel that these features of x give, in units of kernel_scale. */
static double case_kernel_error(const contract_case *self, const double *features)
{
    const rfb_kernel *kernel = self->problem.kernel;
    size_t rows = self->x.rows, dim = self->x.cols, width = self->problem.width;
    double sum = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j <= i; j++) {
            const double *x = rfb_view_row(self->x, i), *y = rfb_view_row(self->x, j);
            double product = rfb_map_estimate(self->map, features + i * width, features + j * width, width);
            double error = (product - rfb_kernel_value(kernel, x, y, dim)) / kernel_scale(kernel, x, y, dim);
            sum += (j < i ? 2 : 1) * error * error;
        }
    return sqrt(sum) / (double)rows;
}

enum { OTHER_SEEDS = 4, RACE_ROUNDS = 24 };
/* Past the 512 rows of a sweep's tallest block, and past the likely sizes of a fixed buffer. */
enum { TALL_COPIES = 14, GREAT_WIDTH = 4100 };

static bool keeps_no_state(contract_case *self)
{
    g_autofree double *between = case_features(self, self->map, self->other_x, CASE_ROWS);
    g_autofree double *again = between ? case_features(self, self->map, self->x, CASE_ROWS) : NULL;
    return again &&
           (case_same_bits(self, self->features, again) ||
            case_fault(
                self,
                "the same rows give other features a second time; transform must change nothing but z and scratch"));
}

static bool repeats_with_seed(contract_case *self)
{
    g_autofree double *again = case_refit(self, &self->problem, self->x);
    return again &&
           (case_same_bits(self, self->features, again) ||
            case_fault(self, "one seed gives different features in two fits; take all randomness from the seed"));
}

/* A deterministic map is fine, but it can be unbiased only by being exact. Estimates are compared, not features,
 * because random phases change the features of fixed frequencies. */
static bool varies_with_seed(contract_case *self)
{
    rfb_problem problem = self->problem;
    double error = case_kernel_error(self, self->features);
    if (error <= NEGLIGIBLE_BIAS)
        return true;
    for (size_t i = 0; i < OTHER_SEEDS; i++) {
        problem.seed = trial_next_seed(self->trial);
        g_autofree double *other = case_refit(self, &problem, self->x);
        if (!other || fabs(case_kernel_error(self, other) - error) > 1e-9 * error)
            return other != NULL;
    }
    return case_fault(self,
                      "the seed is ignored: %d seeds give the same estimates, with a kernel "
                      "error of %.2g; use the seed, or declare a bias",
                      OTHER_SEEDS + 1, error);
}

static bool agrees_in_block(contract_case *self, const double *features)
{
    return features && case_agrees(self, features, self->problem.width, 1,
                                   "a row's features depend on the other rows of its block");
}

static bool takes_tall_block(contract_case *self)
{
    size_t dim = self->x.cols, rows = (size_t)TALL_COPIES * CASE_ROWS;
    g_autofree double *x = g_new(double, rows *dim);
    for (size_t i = 0; i < rows * dim; i++)
        x[i] = rfb_get(self->x, i / dim % CASE_ROWS, i % dim);
    g_autofree double *features = case_features(self, self->map, rfb_view_of(x, rows, dim, RFB_FLOAT64), rows);
    bool agreed = features != NULL;
    for (size_t row = 0; row < rows && agreed; row += CASE_ROWS)
        agreed = agrees_in_block(self, features + row * self->problem.width);
    return agreed;
}

static bool ignores_block_height(contract_case *self)
{
    for (size_t height = 1; height < CASE_ROWS; height += 15) {
        g_autofree double *blocked = case_features(self, self->map, self->x, height);
        if (!agrees_in_block(self, blocked))
            return false;
    }
    return !self->is_first || takes_tall_block(self);
}

static rfb_problem widened(const contract_case *self)
{
    rfb_problem problem = self->problem;
    problem.width = GREAT_WIDTH;
    return problem;
}

static bool fills_great_width(contract_case *self)
{
    rfb_problem problem = widened(self);
    g_autofree double *features = case_refit(self, &problem, rfb_view_block(self->x, 0, 0, 3, self->x.cols));
    if (!features)
        self->problem = problem; /* so that the failure names this width */
    return features != NULL;
}

typedef struct {
    contract_case own; /* a copy, so that each thread has its own `fault` */
    rfb_view x;
    double *expected;
    bool agreed;
} racer;

static void *race(void *data)
{
    racer *self = data;
    /* A new thread has OpenMP's default team, with which that build of OpenBLAS would round differently. */
    omp_set_num_threads(1);
    self->agreed = true;
    for (size_t round = 0; round < RACE_ROUNDS && self->agreed; round++) {
        g_autofree double *features = case_features(&self->own, self->own.map, self->x, CASE_ROWS);
        self->agreed = features && case_same_bits(&self->own, self->expected, features);
    }
    return NULL;
}

static bool is_reentrant(contract_case *self)
{
    g_autofree double *other = case_features(self, self->map, self->other_x, CASE_ROWS);
    if (!other)
        return false;
    racer racers[] = {{*self, self->x, self->features}, {*self, self->other_x, other}};
    GThread *rival = g_thread_new("race", race, &racers[1]);
    race(&racers[0]);
    g_thread_join(rival);
    return (racers[0].agreed && racers[1].agreed) ||
           case_fault(self, "two threads that share a map disturb each other; keep work space in scratch");
}

static bool nests(contract_case *self)
{
    unsigned traits = rfb_map_description(self->map)->traits;
    size_t full = self->problem.width, widths[] = {1, full / 2, full / 2 + 1, full - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        rfb_problem problem = self->problem;
        problem.width = widths[i];
        if (*rfb_describe(self->trial->subject->variant, &problem).declined)
            continue;
        g_autofree double *prefix = case_refit(self, &problem, self->x);
        g_autofree char *what =
            g_strdup_printf("it declares RFB_NESTED, but the map at D = %zu is no prefix", widths[i]);
        double factor = traits & RFB_AVERAGED ? sqrt((double)full / (double)widths[i]) : 1;
        if (!prefix || !case_agrees(self, prefix, widths[i], factor, what))
            return false;
    }
    return true;
}

static double *shifted(rfb_view rows, double shift)
{
    double *values = g_new(double, rows.rows *rows.cols);
    for (size_t i = 0; i < rows.rows * rows.cols; i++)
        values[i] = rfb_get(rows, i / rows.cols, i % rows.cols) + shift;
    return values;
}

static bool survives_shift(contract_case *self)
{
    const double far = 0x1p26;
    rfb_problem problem = self->problem;
    if (!rfb_kernel_has(problem.kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return case_fault(self, "it declares RFB_SHIFT_INVARIANT, but this kernel depends on the origin");
    g_autofree double *centre = g_new(double, problem.dim);
    g_autofree double *train = shifted(problem.train.raw, far), *x = shifted(self->x, far);
    for (size_t j = 0; j < problem.dim; j++)
        centre[j] = far;
    problem.train.raw.data = train;
    problem.train.centre = centre;
    g_autofree double *features = case_refit(self, &problem, rfb_view_of(x, CASE_ROWS, problem.dim, RFB_FLOAT64));
    return features && case_agrees(self, features, problem.width, 1,
                                   "moving the data and its centre changes the map (read rows with rfb_rows_read)");
}

static bool fits_declared_memory(contract_case *self)
{
    size_t held = 0, declared = rfb_map_description(self->map)->map_bytes;
    const char *name;
    rfb_view array;
    for (size_t i = 0; (array = rfb_map_array_at(self->map, i, &name)).data; i++)
        held += array.rows * array.cols * rfb_element_size(array.precision);
    return held <= declared ||
           case_fault(self, "the map's arrays take %zu bytes, but describe declares %zu as map_bytes", held, declared);
}

static bool agrees_with_float64(contract_case *self)
{
    if (case_agrees(self, self->float64->features, self->problem.width, 1, "float64 differs from float32"))
        return true;
    /* Factorising data needs more jitter in float32, which may change the columns but not the error. */
    unsigned traits = self->trial->description.traits;
    return traits & RFB_USES_DATA && !(traits & RFB_UNBIASED) &&
           case_kernel_error(self, self->features) <= 2 * case_kernel_error(self, self->float64->features) + 0.01;
}

static bool must_vary(const contract_case *self)
{
    return self->trial->unbiased && self->problem.width >= 16 && !self->float64;
}

/* The serial build of OpenBLAS is itself not re-entrant, and one size is enough. */
static bool can_race(const contract_case *self)
{
    return self->is_first && openblas_get_parallel() != 0;
}

/* A fit to data can take O(D^3) time. */
static bool can_widen(const contract_case *self)
{
    rfb_problem problem = widened(self);
    rfb_description wide = rfb_describe(self->trial->subject->variant, &problem);
    return self->is_first && !*wide.declined && !(wide.traits & (RFB_USES_DATA | RFB_USES_TARGETS));
}

static bool declares_nesting(const contract_case *self)
{
    return rfb_map_description(self->map)->traits & RFB_NESTED && self->problem.width > 2;
}

static bool declares_shift(const contract_case *self)
{
    return rfb_map_description(self->map)->traits & RFB_SHIFT_INVARIANT;
}

static bool is_float32(const contract_case *self)
{
    return self->float64 != NULL;
}

typedef struct {
    const char *name, *promise;
    bool (*holds)(contract_case *self);
    bool (*applies)(const contract_case *self); /* NULL means always */
    bool for_samplers;                          /* the others would test only the harness's own features */
} contract_rule;

/* In the order in which they are checked: later rules rest on earlier ones. */
static const contract_rule contract_rules[] = {
    {"fit", "it fits without an error", case_fit, .for_samplers = true},
    {"columns", "it writes exactly D finite columns", case_start, .for_samplers = true},
    {"state", "transform leaves no state", keeps_no_state},
    {"repeatable", "one seed gives the same bits", repeats_with_seed, .for_samplers = true},
    {"seed", "seeds give different estimates, unless it is exact", varies_with_seed, must_vary, .for_samplers = true},
    {"blocks", "the height of a block changes only rounding", ignores_block_height},
    {"wide", "it writes every column of a wide map", fills_great_width, can_widen},
    {"threads", "threads can share a map", is_reentrant, can_race},
    {"nesting", "a narrower map is a prefix of a wider one", nests, declares_nesting},
    {"shift", "data far from the origin gives the same map", survives_shift, declares_shift},
    {"memory", "the map is no larger than it declares", fits_declared_memory},
    {"float32", "float32 agrees with float64", agrees_with_float64, is_float32},
};

enum { CONTRACT_RULES = G_N_ELEMENTS(contract_rules) };

/* Each size lists the widths to try, for variants that decline some. A sampler gets the first size only. */
static const struct {
    size_t dim, widths[4];
} sizes[] = {{5, {38, 40, 64}}, {1, {1, 2}}, {2, {16}}, {17, {101, 136, 256}}, {70, {66, 140, 256}}};

/* Marks the rules that applied. The first fault ends it. */
static bool check_case(contract_case *self, bool *applied, GArray *findings)
{
    const verify_subject *subject = self->trial->subject;
    for (size_t i = 0; i < CONTRACT_RULES; i++) {
        const contract_rule *rule = &contract_rules[i];
        if ((subject->costly_fit && !rule->for_samplers) || (rule->applies && !rule->applies(self)))
            continue;
        applied[i] = true;
        if (!rule->holds(self)) {
            findings_add(findings, OUTCOME_FAIL, subject->kernel_label, rule->name, "%s (d = %zu, D = %zu, %s)",
                         self->fault, self->problem.dim, self->problem.width,
                         rfb_precision_name(self->problem.precision));
            return false;
        }
    }
    return true;
}

static bool check_trial(verify_trial *trial, bool is_first, bool *applied, GArray *findings)
{
    rfb_matrix x = trial_rows(trial, CASE_ROWS), other_x = trial_rows(trial, CASE_ROWS);
    contract_case float64 = {.trial = trial,
                             .problem = trial->problem,
                             .is_first = is_first,
                             .x = rfb_as_view(x),
                             .other_x = rfb_as_view(other_x)};
    contract_case float32 = float64;
    float32.problem.precision = RFB_FLOAT32;
    float32.float64 = &float64;
    bool skips_float32 =
        trial->subject->costly_fit || *rfb_describe(trial->subject->variant, &float32.problem).declined;
    bool held = check_case(&float64, applied, findings) && (skips_float32 || check_case(&float32, applied, findings));
    case_clear(&float64);
    case_clear(&float32);
    g_free(x.data);
    g_free(other_x.data);
    return held;
}

void contract_check(const verify_subject *subject, GArray *findings)
{
    rfb_description first = {0};
    bool accepted = false, applied[CONTRACT_RULES] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !(accepted && subject->costly_fit); i++) {
        g_auto(verify_trial) trial;
        if (trial_init(&trial, subject, sizes[i].dim, sizes[i].widths)) {
            if (!check_trial(&trial, !accepted, applied, findings))
                return;
            accepted = true;
        }
        if (i == 0)
            first = trial.description;
    }
    if (!accepted)
        findings_add(findings, OUTCOME_SKIP, subject->kernel_label, "declined", "%s", first.declined);
    for (size_t i = 0; i < CONTRACT_RULES; i++)
        if (applied[i]) {
            findings_add(findings, OUTCOME_PASS, subject->kernel_label, contract_rules[i].name, "%s",
                         contract_rules[i].promise);
            g_array_index(findings, finding, findings->len - 1).is_contract = true;
        }
}
