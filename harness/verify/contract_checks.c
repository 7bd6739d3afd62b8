#include "verify/contract_checks.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>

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
    /* A method that factorises its data needs more jitter in float32, which may change its columns but not its error.
     */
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

const contract_rule contract_rules[CONTRACT_RULES] = {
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
