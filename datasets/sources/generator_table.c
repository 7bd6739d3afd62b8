#include "datasets/sources/generators.h"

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
