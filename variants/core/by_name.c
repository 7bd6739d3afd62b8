/* rfb_fit: from names and rows to a map, with the choices that the program would make. */
#include "core/callers.h"
#include "core/map_private.h"
#include "numerics/sizes.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 64, MEDIAN_ROWS = 1000 };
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
        return rfb_fail(error, RFB_INVALID, "the training rows hold a value that is not finite");
    return RFB_OK;
}

/* Of a uniform sample, since real rows come sorted. It is the same sample for every seed. */
static rfb_status find_median(const rfb_kernel_type *type, rfb_view train, memory_arena *memory, double *median,
                              rfb_error *error)
{
    size_t count = min_size(train.rows, MEDIAN_ROWS);
    size_t *order = arena_take(memory, 1, train.rows, sizeof *order);
    double *values = arena_take(memory, count, train.cols, sizeof *values);
    if (!order || !values)
        return rfb_out_of_memory(error);
    for (size_t i = 0; i < train.rows; i++)
        order[i] = i;
    rfb_rng rng = rfb_rng_stream(0, 0, "median", "rows");
    rfb_rng_shuffle(&rng, order, train.rows, count);
    rfb_matrix sample = rfb_matrix_of(values, count, train.cols, RFB_FLOAT64);
    rfb_rows_gather(&(rfb_rows){train}, order, sample);

    *median = rfb_kernel_median_distance(type, rfb_as_view(sample));
    if (*median == 0)
        return rfb_fail(error, RFB_INVALID, "the median distance needs training rows that differ; give sigma=NUMBER");
    return isnan(*median) ? rfb_out_of_memory(error) : RFB_OK;
}

static rfb_kernel *kernel_for(const char *text, rfb_view train, memory_arena *memory, rfb_error *error)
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
        (isnan(bandwidth[SIGMA]) && find_median(type, train, memory, &bandwidth[SIGMA], error) != RFB_OK))
        return NULL;
    return rfb_kernel_new(type, bandwidth[SIGMA] * bandwidth[SIGMA_FACTOR], &settings, error);
}

static rfb_map *fit_centred(const rfb_variant *variant, rfb_problem problem, memory_arena *memory, rfb_error *error)
{
    rfb_view train = problem.train.raw;
    double *centre = arena_take(memory, 1, train.cols, sizeof *centre);
    if (!centre) {
        rfb_out_of_memory(error);
        return NULL;
    }
    rfb_find_centre(train, NULL, centre);
    problem.train.centre = train.rows ? centre : NULL;
    return rfb_map_fit(variant, &problem, error);
}

rfb_map *rfb_fit(const char *kernel, const char *variant, size_t width, uint64_t seed, rfb_view train, rfb_error *error)
{
    char name[NAME_BYTES];
    const char *given = split_name(variant, name);
    const rfb_variant *method = rfb_variant_find(name);
    if (!method) {
        rfb_fail(error, RFB_INVALID, "unknown variant \"%s\"", name);
        return NULL;
    }
    rfb_problem problem = {
        .dim = train.cols, .width = width, .precision = train.precision, .seed = seed, .train = {train}};
    if (rfb_settings_parse(method->params, given, &problem.settings, error) != RFB_OK ||
        check_rows(train, error) != RFB_OK)
        return NULL;

    memory_arena memory = {0};
    callers_enter();
    rfb_kernel *own_kernel = kernel_for(kernel, train, &memory, error);
    problem.kernel = own_kernel;
    rfb_map *map = own_kernel ? fit_centred(method, problem, &memory, error) : NULL;
    callers_leave();
    arena_release(&memory);
    if (map)
        map->own_kernel = own_kernel;
    else
        rfb_kernel_free(own_kernel);
    return map;
}
