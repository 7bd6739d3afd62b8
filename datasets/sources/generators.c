#include "common/error.h"
#include "datasets/sources/sources.h"

#include <math.h>

#define TAKES(key) (1U << (key))
#define TAKES_INTERVAL (TAKES(KEY_LOW) | TAKES(KEY_HIGH) | TAKES(KEY_HALF_WIDTH))

/* Exact at both ends. */
static double between(const generator_settings *settings, double share)
{
    return (1 - share) * settings->low + share * settings->high;
}

static void draw_grid(const generator_settings *settings, size_t row, G_GNUC_UNUSED rfb_rng *rng, double *x)
{
    size_t n = settings->n;
    for (size_t j = settings->dim; j-- > 0; row /= n)
        x[j] = between(settings, n > 1 ? (double)(row % n) / (double)(n - 1) : 0.5);
}

static void draw_midpoint(const generator_settings *settings, size_t row, G_GNUC_UNUSED rfb_rng *rng, double *x)
{
    x[0] = between(settings, ((double)row + 0.5) / (double)settings->n);
}

static void draw_uniform(const generator_settings *settings, G_GNUC_UNUSED size_t row, rfb_rng *rng, double *x)
{
    for (size_t j = 0; j < settings->dim; j++)
        x[j] = between(settings, rfb_rng_uniform(rng));
}

static void draw_normal(const generator_settings *settings, G_GNUC_UNUSED size_t row, rfb_rng *rng, double *x)
{
    for (size_t j = 0; j < settings->dim; j++)
        x[j] = settings->deviation * rfb_rng_normal(rng);
}

static double mixture_class(const generator_settings *settings, size_t row, G_GNUC_UNUSED const double *x)
{
    return row >= settings->n / 2;
}

static void draw_mixture(const generator_settings *settings, size_t row, rfb_rng *rng, double *x)
{
    generator_settings part = *settings;
    if (mixture_class(settings, row, x) == 0 || rfb_rng_uniform(rng) >= settings->weight)
        part.deviation = 1;
    draw_normal(&part, row, rng, x);
}

static double friedman1(G_GNUC_UNUSED const generator_settings *settings, G_GNUC_UNUSED size_t row, const double *x)
{
    return 10 * sin(M_PI * x[0] * x[1]) + 20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] + 5 * x[4];
}

static double wiggly(G_GNUC_UNUSED const generator_settings *settings, G_GNUC_UNUSED size_t row, const double *x)
{
    return sin(6 * x[0]) + sin(60 * exp(x[0]));
}

static const generator generators[] = {
    {
        {"grid", "n even points a side, ends included (n, d, low, high or half_width)", "", "", 1000, 1, TASK_NONE},
        .keys = TAKES(KEY_D) | TAKES_INTERVAL,
        .defaults = {.low = -1, .high = 1},
        .is_lattice = true,
        .is_unscaled = true,
        .draw = draw_grid,
        .draw_others = draw_uniform,
    },
    {
        {"uniform", "uniform points in a cube (n, d, low, high or half_width)", "", "", 1000, 1, TASK_NONE},
        .keys = TAKES(KEY_D) | TAKES_INTERVAL,
        .defaults = {.low = -1, .high = 1},
        .is_unscaled = true,
        .draw = draw_uniform,
        .draw_others = draw_uniform,
    },
    {
        {"normal", "normal points around the origin (n, d, deviation)", "", "", 1000, 1, TASK_NONE},
        .keys = TAKES(KEY_D) | TAKES(KEY_DEVIATION),
        .defaults = {.deviation = 1},
        .is_unscaled = true,
        .draw = draw_normal,
        .draw_others = draw_normal,
    },
    {
        {"friedman1", "a smooth function of five of d uniform columns (n, d, noise)", "Friedman 1991", "", 2000, 10,
         TASK_REGRESSION},
        .keys = TAKES(KEY_D) | TAKES(KEY_NOISE),
        .least_dim = 5,
        .defaults = {.high = 1, .noise = 1},
        .draw = draw_uniform,
        .target = friedman1,
    },
    {
        {"wiggly", "sin 6x + sin(60 exp x) at n cell midpoints (n, low, high or half_width, noise)",
         "Avron et al. 2017", "", 400, 1, TASK_REGRESSION},
        .keys = TAKES_INTERVAL | TAKES(KEY_NOISE),
        .defaults = {.low = -2.5 / M_PI, .high = 2.5 / M_PI, .noise = 0.3},
        .is_unscaled = true,
        .draw = draw_midpoint,
        .draw_others = draw_uniform,
        .target = wiggly,
    },
    {
        {"mixture", "a normal class, and one with a narrower part mixed in (n, d, weight, deviation)",
         "Sutherland and Schneider 2015", "", 2000, 2, TASK_CLASSIFICATION},
        .keys = TAKES(KEY_D) | TAKES(KEY_WEIGHT) | TAKES(KEY_DEVIATION),
        .defaults = {.deviation = 0.5, .weight = 0.05},
        .draw = draw_mixture,
        .target = mixture_class,
    },
};

const dataset_listing *dataset_generator_at(size_t index)
{
    return index < G_N_ELEMENTS(generators) ? &generators[index].listing : NULL;
}

/* All but `rows`. */
static generator_settings settings_of(const dataset_spec *spec)
{
    const generator *maker = spec->generator;
    double half_width = spec_number(spec, KEY_HALF_WIDTH, 0);
    return (generator_settings){
        .n = (size_t)spec_number(spec, KEY_N, (double)maker->listing.rows),
        .dim = (size_t)spec_number(spec, KEY_D, (double)maker->listing.dim),
        .low = half_width > 0 ? -half_width : spec_number(spec, KEY_LOW, maker->defaults.low),
        .high = half_width > 0 ? half_width : spec_number(spec, KEY_HIGH, maker->defaults.high),
        .deviation = spec_number(spec, KEY_DEVIATION, maker->defaults.deviation),
        .noise = spec_number(spec, KEY_NOISE, maker->defaults.noise),
        .weight = spec_number(spec, KEY_WEIGHT, maker->defaults.weight),
    };
}

bool generator_finish(dataset_spec *spec, GError **error)
{
    const generator *maker = spec->generator;
    const dataset_listing *listing = &maker->listing;
    generator_settings settings = settings_of(spec);
    for (spec_key key = KEY_D; key < KEY_SEED; key++)
        if (spec->values[key] && !(maker->keys >> key & 1) && !(key == KEY_D && settings.dim == listing->dim))
            return input_error(error, "the generator %s does not take `%s`; it makes %s", listing->name,
                               dataset_key_at(key)->name, listing->summary);
    if (spec->values[KEY_HALF_WIDTH] && (spec->values[KEY_LOW] || spec->values[KEY_HIGH]))
        return input_error(error, "give `half_width`, or `low` and `high`, but not both");
    if (maker->keys >> KEY_LOW & 1 && settings.low >= settings.high)
        return input_error(error, "`low` (%g) must be below `high` (%g)", settings.low, settings.high);
    if (settings.dim < maker->least_dim || settings.dim > MOST_COLUMNS)
        return input_error(error, "%s takes `d` from %zu to the limit of %d", listing->name, MAX(maker->least_dim, 1),
                           MOST_COLUMNS);
    if (spec->values[KEY_TASK] && !spec_is(spec, KEY_TASK, dataset_task_name(listing->task)))
        return input_error(error, "the generator %s has no targets for %s; remove `task`", listing->name,
                           spec_text(spec, KEY_TASK));
    spec_default(spec, KEY_SCALING, maker->is_unscaled ? "none" : NULL);
    return true;
}

static bool make_part(const dataset_spec *spec, const generator_settings *settings, bool others, source_part *part,
                      GError **error)
{
    const generator *maker = spec->generator;
    uint64_t seed = (uint64_t)spec_number(spec, KEY_SEED, 0);
    rfb_rng points = rfb_rng_stream(seed, 0, maker->listing.name, others ? "other points" : "points");
    rfb_rng noise = rfb_rng_stream(seed, 0, maker->listing.name, others ? "other noise" : "noise");
    part->targets = maker->target ? g_array_new(false, false, sizeof(double)) : NULL;
    part->truth = maker->listing.task == TASK_REGRESSION ? g_new(double, settings->rows) : NULL;

    g_autofree double *x = g_new(double, settings->dim);
    for (size_t row = 0; row < settings->rows; row++) {
        (others ? maker->draw_others : maker->draw)(settings, row, &points, x);
        if (!row_table_add(&part->table, (raw_row){x, settings->dim}))
            return input_error(error, "%s: there is no memory for the points; lower `n`", spec->name);
        if (!maker->target)
            continue;
        double target = maker->target(settings, row, x);
        if (!isfinite(target))
            return input_error(error, "%s: the function overflows at %g; narrow the interval", spec->name, x[0]);
        if (part->truth) {
            part->truth[row] = target;
            target += settings->noise * rfb_rng_normal(&noise);
        }
        g_array_append_val(part->targets, target);
    }
    return true;
}

bool generator_run(const dataset_spec *spec, size_t memory_limit, source_part parts[PART_COUNT],
                   generator_settings *used, GError **error)
{
    const generator *maker = spec->generator;
    generator_settings settings = settings_of(spec);
    bool has_others = !dataset_spec_can_split(spec);
    double rows = pow((double)settings.n, maker->is_lattice ? (double)settings.dim : 1);
    if (rows > G_MAXINT)
        return input_error(error, "%s: %g points are past the limit of %d; lower `n`%s", spec->name, rows, G_MAXINT,
                           maker->is_lattice ? ", which counts the points of a side" : "");
    double needed = 2 * rows * (double)settings.dim * sizeof(double) * (has_others ? 2 : 1);
    if (needed > (double)memory_limit)
        return refuse_too_large(spec->name, needed, memory_limit, error);
    settings.rows = (size_t)rows;
    *used = settings;
    bool tests_on_first = has_others && !maker->target;
    return make_part(spec, &settings, tests_on_first, &parts[PART_MAIN], error) &&
           (!has_others || make_part(spec, &settings, !tests_on_first, &parts[PART_TEST], error));
}
