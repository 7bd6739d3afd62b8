/* Fitting a map: rfb_map_fit checks a problem and shows the variant what its traits ask for, and rfb_fit makes that
 * problem from names and rows. */
#include "core/map_private.h"
#include "numerics/sizes.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rfb_context {
    const rfb_map *map;
    memory_arena memory;
};

rfb_rng rfb_stream(const rfb_context *context, const char *purpose)
{
    const rfb_map *map = context->map;
    return rfb_rng_stream(map->problem.seed, map->problem.split, map->variant->name, purpose);
}

void *rfb_scratch(rfb_context *context, size_t count, size_t size)
{
    return arena_take(&context->memory, 1, count, size);
}

rfb_matrix rfb_scratch_matrix(rfb_context *context, size_t rows, size_t cols)
{
    return arena_matrix(&context->memory, rows, cols, RFB_FLOAT64);
}

rfb_description rfb_decline(const char *format, ...)
{
    rfb_description description = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description.declined, sizeof description.declined, format, arguments);
    va_end(arguments);
    return description;
}

static rfb_problem shapes_only(const rfb_problem *problem)
{
    rfb_problem shapes = *problem;
    shapes.train.raw.data = shapes.targets.data = NULL;
    shapes.train.centre = shapes.train.column_sigmas = NULL;
    return shapes;
}

static rfb_status check_request(const rfb_variant *variant, const rfb_problem *problem, rfb_error *error)
{
    if (!variant || !problem->kernel)
        return rfb_fail(error, RFB_INVALID, "no %s was given", variant ? "kernel" : "variant");
    if (problem->precision != RFB_FLOAT64 && problem->precision != RFB_FLOAT32)
        return rfb_fail(error, RFB_INVALID, "the precision must be RFB_FLOAT64 or RFB_FLOAT32");
    if (!problem->dim || !problem->width || problem->dim > RFB_MAX_COLUMNS || problem->width > RFB_MAX_COLUMNS)
        return rfb_fail(error, RFB_INVALID, "d and D must be from 1 to %d, not %zu and %zu", RFB_MAX_COLUMNS,
                        problem->dim, problem->width);
    return RFB_OK;
}

rfb_description rfb_describe(const rfb_variant *variant, const rfb_problem *problem)
{
    rfb_error error;
    if (check_request(variant, problem, &error) != RFB_OK)
        return rfb_decline("%s", error.message);
    rfb_problem shapes = shapes_only(problem);
    return variant->describe(&shapes);
}

/* Replaces `*values`, unless it is NULL, by a copy that the map owns. */
static bool adopt(rfb_map *map, const double **values)
{
    if (!*values)
        return true;
    double *copy = arena_take(&map->memory, 1, map->problem.dim, sizeof *copy);
    if (copy)
        *values = memcpy(copy, *values, map->problem.dim * sizeof *copy);
    return copy != NULL;
}

static rfb_status prepare(rfb_map *map, const rfb_problem *problem, rfb_error *error)
{
    if (*map->description.declined)
        return rfb_fail(error, RFB_DECLINED, "%s", map->description.declined);
    rfb_rows *rows = &map->problem.train;
    rows->centre = map->description.traits & RFB_SHIFT_INVARIANT ? problem->train.centre : NULL;
    rows->column_sigmas = problem->train.column_sigmas;
    for (size_t j = 0; j < problem->dim; j++) {
        if (rows->centre && !isfinite(rows->centre[j]))
            return rfb_fail(error, RFB_INVALID, "the centre of column %zu is not finite", j + 1);
        if (rows->column_sigmas && !(rows->column_sigmas[j] > 0))
            return rfb_fail(error, RFB_INVALID, "the sigma of column %zu is not positive", j + 1);
    }
    return adopt(map, &rows->centre) && adopt(map, &rows->column_sigmas) ? RFB_OK : rfb_out_of_memory(error);
}

rfb_map *rfb_map_blank(const rfb_variant *variant, const rfb_problem *problem, rfb_error *error)
{
    if (check_request(variant, problem, error) != RFB_OK)
        return NULL;
    rfb_map *map = malloc(sizeof *map);
    if (!map) {
        rfb_out_of_memory(error);
        return NULL;
    }
    *map = (rfb_map){variant, shapes_only(problem), .description = rfb_describe(variant, problem)};
    if (prepare(map, problem, error) == RFB_OK)
        return map;
    rfb_map_free(map);
    return NULL;
}

static rfb_status fit(rfb_map *map, const rfb_problem *problem, rfb_error *error)
{
    rfb_problem shown = shapes_only(problem);
    unsigned traits = map->description.traits;
    if (traits & (RFB_USES_DATA | RFB_USES_TARGETS)) {
        rfb_view raw = problem->train.raw;
        if (!raw.data || !raw.rows || raw.cols != problem->dim || raw.stride < raw.cols)
            return rfb_fail(error, RFB_INVALID, "%s needs training rows of %zu columns", map->variant->name, shown.dim);
        shown.train = map->problem.train;
        shown.train.raw = raw;
    }
    if (traits & RFB_USES_TARGETS) {
        shown.targets = problem->targets;
        if (!shown.targets.data || shown.targets.precision != RFB_FLOAT64 || shown.targets.rows > shown.train.raw.rows)
            return rfb_fail(error, RFB_INVALID, "%s needs float64 targets for its training rows", map->variant->name);
    }

    rfb_context context = {map};
    rfb_error reason = {RFB_FAILED, "the variant failed without giving a reason"};
    rfb_status status = map->variant->fit(&shown, &context, map, &reason);
    arena_release(&context.memory);
    return status == RFB_OK ? map_check_signs(map, error) : rfb_fail(error, status, "%s", reason.message);
}

rfb_map *rfb_map_fit(const rfb_variant *variant, const rfb_problem *problem, rfb_error *error)
{
    rfb_map *map = rfb_map_blank(variant, problem, error);
    if (map && fit(map, problem, error) == RFB_OK)
        return map;
    rfb_map_free(map);
    return NULL;
}

enum { NAME_BYTES = 64 };
enum { SIGMA, SIGMA_FACTOR, BANDWIDTH_PARAMS };

static const rfb_param bandwidth_params[BANDWIDTH_PARAMS] = {
    [SIGMA] = {"sigma", RFB_PARAM_REAL, NULL, 0, INFINITY, true},
    [SIGMA_FACTOR] = {"sigma_factor", RFB_PARAM_REAL, "1", 0, INFINITY, true},
};

/* Copies the name from "name:key=value;key=value", and returns the rest. */
static const char *split_name(const char *text, char name[NAME_BYTES])
{
    text = text ? text : "";
    size_t length = strcspn(text, ":; ");
    snprintf(name, NAME_BYTES, "%.*s", (int)min_size(length, NAME_BYTES - 1), text);
    return text + length + (text[length] == ':');
}

static rfb_status check_rows(rfb_view train, rfb_error *error)
{
    if (train.precision != RFB_FLOAT64 && train.precision != RFB_FLOAT32)
        return rfb_fail(error, RFB_INVALID, "the precision must be RFB_FLOAT64 or RFB_FLOAT32");
    if (!train.cols || train.stride < train.cols || (train.rows && !train.data))
        return rfb_fail(error, RFB_INVALID, "the training rows need data, columns, and a stride of at least as many");
    if (!rfb_all_finite(train))
        return rfb_fail(error, RFB_INVALID, "the training rows hold a value that is not finite (NaN or infinity)");
    return RFB_OK;
}

static rfb_status find_median(const rfb_kernel_type *type, rfb_view train, double *median, rfb_error *error)
{
    *median = bandwidth_median_of_unshuffled(type, train);
    if (*median == 0)
        return rfb_fail(error, RFB_INVALID, "the median distance needs training rows that differ; give sigma=NUMBER");
    return isnan(*median) ? rfb_out_of_memory(error) : RFB_OK;
}

static rfb_kernel *kernel_for(const char *text, rfb_view train, rfb_error *error)
{
    char name[NAME_BYTES];
    const char *given = split_name(text, name);
    const rfb_kernel_type *type = rfb_kernel_type_find(name);
    if (!type) {
        rfb_fail(error, RFB_INVALID, "unknown kernel \"%s\"", name);
        return NULL;
    }
    rfb_param params[RFB_MAX_PARAMS + 1] = {{0}};
    size_t own = 0;
    for (; type->params && type->params[own].name; own++)
        params[own] = type->params[own];
    memcpy(params + own, bandwidth_params, sizeof bandwidth_params);

    rfb_settings settings;
    double *bandwidth = settings.values + own;
    if (rfb_settings_parse(params, given, &settings, error) != RFB_OK ||
        (isnan(bandwidth[SIGMA]) && find_median(type, train, &bandwidth[SIGMA], error) != RFB_OK))
        return NULL;
    return rfb_kernel_new(type, bandwidth[SIGMA] * bandwidth[SIGMA_FACTOR], &settings, error);
}

rfb_map *rfb_fit_with_targets(const char *kernel, const char *variant, size_t width, uint64_t seed, rfb_view train,
                              rfb_view targets, rfb_error *error)
{
    char name[NAME_BYTES];
    const char *given = split_name(variant, name);
    const rfb_variant *method = rfb_variant_find(name);
    if (!method) {
        rfb_fail(error, RFB_INVALID, "unknown variant \"%s\"", name);
        return NULL;
    }
    rfb_problem problem = {.dim = train.cols,
                           .width = width,
                           .precision = train.precision,
                           .seed = seed,
                           .train = {train},
                           .targets = targets};
    if (rfb_settings_parse(method->params, given, &problem.settings, error) != RFB_OK ||
        check_rows(train, error) != RFB_OK)
        return NULL;

    AUTO_RELEASE memory_arena memory = {0};
    double *centre = arena_take(&memory, 1, train.cols, sizeof *centre);
    if (!centre) {
        rfb_out_of_memory(error);
        return NULL;
    }
    rfb_find_centre(train, NULL, centre);
    problem.train.centre = train.rows ? centre : NULL;

    callers_enter();
    rfb_kernel *own_kernel = kernel_for(kernel, train, error);
    problem.kernel = own_kernel;
    rfb_map *map = own_kernel ? rfb_map_fit(method, &problem, error) : NULL;
    callers_leave();
    return map_own_kernel(map, own_kernel);
}

rfb_map *rfb_fit(const char *kernel, const char *variant, size_t width, uint64_t seed, rfb_view train, rfb_error *error)
{
    return rfb_fit_with_targets(kernel, variant, width, seed, train, (rfb_view){0}, error);
}
