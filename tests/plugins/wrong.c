/* Random Fourier features with the one fault that their parameter names. `verify` must catch each, and pass the right
 * constructions that the faults are put into. */
#include <math.h>
#include <rffbench/rffbench.h>
#include <stdatomic.h>
#include <unistd.h>

/* clang-format off */
enum {
    NONE, RIGHT_WEIGHTS, VARIANCE_DOUBLED, SIGMA_HIGH, SIGMA_LOW, NO_PHASE, RADII_ON_AXES, BY_COORDINATE,
    WEIGHTS_DROPPED, HALF_SCALE, SEED_IGNORED, KEEPS_STATE, COLUMN_UNWRITTEN, STRIDE_IGNORED, OWN_RANDOMNESS,
    SHARED_BUFFER, BLOCK_DEPENDENT, NOT_NESTED, RAW_ROWS, HIDDEN_MEMORY, SCRATCH_OVERRUN, FLOAT32_OFF, FEW_DISTINCT,
    FEW_INPUTS, FEW_ROWS, FEW_COLUMNS, LATE_REPEATS, LATE_ZEROS
};
static const char *const faults[] = {
    "none", "right-weights", "variance-doubled", "sigma-high", "sigma-low", "no-phase", "radii-on-axes", "by-coordinate",
    "weights-dropped", "half-scale", "seed-ignored", "keeps-state", "column-unwritten", "stride-ignored", "own-randomness",
    "shared-buffer", "block-dependent", "not-nested", "raw-rows", "hidden-memory", "scratch-overrun", "float32-off", "few-distinct",
    "few-inputs", "few-rows", "few-columns", "late-repeats", "late-zeros", NULL
};
/* clang-format on */
static const rfb_param params[] = {{"fault", RFB_PARAM_CHOICE, "none", .choices = faults, .summary = "What is wrong"},
                                   {NULL}};

static atomic_uint calls;

static int fault_of(const rfb_problem *problem)
{
    return (int)problem->settings.values[0];
}

static rfb_description describe(const rfb_problem *problem)
{
    int fault = fault_of(problem);
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT | (fault == RADII_ON_AXES ? RFB_KERNEL_RADIAL : 0)))
        return rfb_decline("not for this kernel");
    return (rfb_description){
        .traits =
            RFB_UNBIASED | RFB_SHIFT_INVARIANT | RFB_NESTED | RFB_AVERAGED | (fault == RAW_ROWS ? RFB_USES_DATA : 0),
        .map_bytes = fault == HIDDEN_MEMORY ? 0 : problem->width * (problem->dim + 2) * sizeof(double),
    };
}

/* A uniform direction whose every coordinate gets a radius of its own. */
static void put_radii_on_axes(const rfb_kernel *kernel, rfb_rng *rng, double *w, size_t dim)
{
    double norm = 0;
    for (size_t j = 0; j < dim; j++)
        norm = hypot(norm, w[j]);
    for (size_t j = 0; j < dim; j++)
        w[j] *= rfb_kernel_draw_radius(kernel, rng, dim) / norm;
}

/* Fills a frequency, then its phase and its weight. */
static void draw_row(const rfb_problem *problem, rfb_rng *rng, double *w)
{
    int fault = fault_of(problem);
    size_t dim = problem->dim, together = fault == BY_COORDINATE ? 1 : dim;
    rfb_kernel_draw(problem->kernel, rng, rfb_matrix_of(w, dim / together, together, RFB_FLOAT64));
    if (fault == RADII_ON_AXES)
        put_radii_on_axes(problem->kernel, rng, w, dim);
    w[dim] = fault == NO_PHASE ? 0 : 2 * M_PI * rfb_rng_uniform(rng);
    w[dim + 1] = fault == HALF_SCALE ? 0.5 : 1;

    /* Importance sampling draws the first coordinate from a wider law. */
    double widening = fault == RIGHT_WEIGHTS || fault == WEIGHTS_DROPPED ? 1.5 : 1;
    double proposal = fault == RIGHT_WEIGHTS ? rfb_kernel_log_density(problem->kernel, w, dim) - log(widening) : 0;
    w[0] *= widening;
    if (fault == RIGHT_WEIGHTS)
        w[dim + 1] = exp(rfb_kernel_log_density(problem->kernel, w, dim) - proposal);

    double factor = fault == VARIANCE_DOUBLED ? M_SQRT2
                    : fault == SIGMA_HIGH     ? 1 / 1.03
                    : fault == SIGMA_LOW      ? 1 / 0.97
                                              : 1;
    for (size_t j = 0; j < dim; j++)
        w[j] *= factor;
    if (fault == RAW_ROWS)
        w[dim] += rfb_get(problem->train.raw, 0, 0);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    int fault = fault_of(problem);
    rfb_matrix rows = rfb_map_add_array(map, "rows", problem->width, problem->dim + 2, RFB_FLOAT64);
    if (!rows.data)
        return rfb_out_of_memory(error);
    rfb_rng rng = rfb_stream(context, "rows");
    if (fault == SEED_IGNORED || fault == OWN_RANDOMNESS)
        rng = rfb_rng_stream(fault == OWN_RANDOMNESS ? calls++ : 42, 0, "wrong", "rows");
    if (fault == NOT_NESTED)
        rng = rfb_rng_branch(&rng, problem->width);
    rfb_rng start = rng;
    for (size_t k = 0; k < rows.rows; k++) {
        if (fault == LATE_ZEROS && k == 4000)
            break;
        if ((fault == FEW_DISTINCT && k % 8 == 0) || (fault == LATE_REPEATS && k == 2048))
            rng = start;
        draw_row(problem, &rng, rfb_matrix_row(rows, k));
    }
    return RFB_OK;
}

/* Passes the first input through memory that all threads share, slowly enough for them to meet there. */
static double share_buffer(rfb_view x)
{
    static _Atomic double buffer;
    buffer = rfb_get(x, 0, 0);
    usleep(2000);
    return buffer - rfb_get(x, 0, 0);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    int fault = fault_of(rfb_map_problem(map));
    rfb_view rows = rfb_map_array(map, "rows");
    double drift = fault == KEEPS_STATE ? 1e-9 * calls++ : fault == SHARED_BUFFER ? share_buffer(x) : 0;
    drift += fault == BLOCK_DEPENDENT ? rfb_get(x, 0, 0) : fault == FLOAT32_OFF && z.precision == RFB_FLOAT32 ? 0.1 : 0;
    z.stride = fault == STRIDE_IGNORED ? z.cols : z.stride;
    if (fault == SCRATCH_OVERRUN)
        *(double *)scratch = 0;
    size_t inputs = fault == FEW_INPUTS && x.cols > 64 ? 64 : x.cols;
    size_t columns = fault == FEW_COLUMNS && z.cols > 1024 ? 1024 : z.cols - (fault == COLUMN_UNWRITTEN);
    x.rows = fault == FEW_ROWS && x.rows > 256 ? 256 : x.rows;
    for (size_t i = 0; i < x.rows; i++)
        for (size_t k = 0; k < columns; k++) {
            const double *w = rfb_view_row(rows, k);
            double angle = w[x.cols] + drift;
            for (size_t j = 0; j < inputs; j++)
                angle += w[j] * rfb_get(x, i, j);
            rfb_set(z, i, k, sqrt(2 * w[x.cols + 1] / (double)z.cols) * cos(angle));
        }
}

static const rfb_variant wrong = {"wrong", "Wrong on request", "", params, describe, fit, transform};

const rfb_plugin rfb_plugin_table = {RFB_ABI, (const rfb_variant *const[]){&wrong, NULL}};
