/* A map as bytes: a line with the format's version, a header of numbers, four texts, the centre and the column sigmas
 * if there are any, the arrays if they are stored, and a checksum. Each part is padded to 8 bytes. */
#include "core/map_private.h"
#include "numerics/sizes.h"

#include <rffbench/saving.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "rffbench map "
#define FIRST_LINE MAGIC "1\n"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "saved maps and models are little-endian");

enum { WORD = 8 };

typedef struct {
    uint64_t dim, width, precision, seed, split, train_rows, target_rows, target_cols;
    uint64_t has_centre, has_column_sigmas, is_stored, array_count;
    double sigma, probe_sums[RFB_PROBE_POINTS * RFB_PROBE_SUMS];
} map_header;

typedef struct {
    uint64_t rows, cols, precision;
} array_header;

/* 64-bit FNV-1a. It shows accidents, and no more is needed: loading checks every size and shape. */
static uint64_t checksum(const unsigned char *bytes, size_t length)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* With NULL bytes it only counts. */
typedef struct {
    unsigned char *bytes;
    size_t length;
} writer;

static void put_unpadded(writer *out, const void *bytes, size_t length)
{
    if (out->bytes && length)
        memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
}

static void put(writer *out, const void *bytes, size_t length)
{
    put_unpadded(out, bytes, length);
    put_unpadded(out, (char[WORD]){0}, round_up(out->length, WORD) - out->length);
}

static void put_text(writer *out, const char *text)
{
    put(out, text, strlen(text) + 1);
}

static void put_array(writer *out, const char *name, rfb_view array)
{
    put_text(out, name);
    put(out, &(array_header){array.rows, array.cols, array.precision}, sizeof(array_header));
    for (size_t i = 0; i < array.rows; i++)
        put_unpadded(out, rfb_view_block(array, i, 0, 1, array.cols).data,
                     array.cols * rfb_element_size(array.precision));
    put(out, NULL, 0);
}

static map_header header_of(const rfb_map *map, const rfb_probe *probe)
{
    const rfb_problem *problem = &map->problem;
    map_header header = {
        .dim = problem->dim,
        .width = problem->width,
        .precision = problem->precision,
        .seed = problem->seed,
        .split = problem->split,
        .train_rows = problem->train.raw.rows,
        .target_rows = problem->targets.rows,
        .target_cols = problem->targets.cols,
        .has_centre = problem->train.centre != NULL,
        .has_column_sigmas = problem->train.column_sigmas != NULL,
        .is_stored = rfb_map_must_store_arrays(map),
        .sigma = problem->kernel->sigma,
    };
    for (const named_array *array = map->arrays; header.is_stored && array; array = array->next)
        header.array_count++;
    memcpy(header.probe_sums, probe->sums, sizeof header.probe_sums);
    return header;
}

static void put_map(writer *out, const rfb_map *map, const map_header *header, const char *kernel_settings,
                    const char *variant_settings)
{
    const rfb_problem *problem = &map->problem;
    put_text(out, FIRST_LINE);
    put(out, header, sizeof *header);
    put_text(out, problem->kernel->type->name);
    put_text(out, kernel_settings);
    put_text(out, map->variant->name);
    put_text(out, variant_settings);
    put(out, problem->train.centre, header->has_centre * problem->dim * sizeof(double));
    put(out, problem->train.column_sigmas, header->has_column_sigmas * problem->dim * sizeof(double));
    for (const named_array *array = map->arrays; header->is_stored && array; array = array->next)
        put_array(out, array->name, rfb_as_view(array->matrix));
    put(out, &(uint64_t){out->bytes ? checksum(out->bytes, out->length) : 0}, WORD);
}

size_t rfb_map_save(const rfb_map *map, void *bytes, size_t capacity, rfb_error *error)
{
    if (!map) {
        rfb_fail(error, RFB_INVALID, "no map was given");
        return 0;
    }
    if (rfb_map_must_store_arrays(map) && rfb_map_check_storable(map, error) != RFB_OK)
        return 0;
    const rfb_problem *problem = &map->problem;
    rfb_probe probe;
    callers_enter();
    rfb_status status = rfb_map_probe(map, problem->width, problem->train.centre, &probe, error);
    callers_leave();
    if (status != RFB_OK)
        return 0;
    if (!rfb_probe_matches(&probe, probe.sums, problem->precision)) {
        rfb_fail(error, RFB_FAILED, "the map's features are not finite, so it could not be checked when loaded");
        return 0;
    }

    map_header header = header_of(map, &probe);
    char *kernel_settings = rfb_settings_text(problem->kernel->type->params, &problem->kernel->settings);
    char *variant_settings = rfb_settings_text(map->variant->params, &problem->settings);
    writer counted = {0};
    if (kernel_settings && variant_settings) {
        put_map(&counted, map, &header, kernel_settings, variant_settings);
        if (bytes && capacity >= counted.length)
            put_map(&(writer){bytes}, map, &header, kernel_settings, variant_settings);
    } else {
        rfb_out_of_memory(error);
    }
    free(kernel_settings);
    free(variant_settings);
    return counted.length;
}

/* Once a part does not fit, `at` stays NULL, so it is enough to check at the end. */
typedef struct {
    const char *at, *end;
} reader;

static const void *take(reader *in, uint64_t count, size_t size)
{
    const char *start = in->at;
    bool fits = start && count <= (size_t)(in->end - start) / size;
    in->at = fits ? start + round_up(count * size, WORD) : NULL;
    return fits ? start : NULL;
}

static const char *take_text(reader *in)
{
    return in->at ? take(in, strnlen(in->at, (size_t)(in->end - in->at)) + 1, 1) : NULL;
}

static rfb_named_array take_array(reader *in)
{
    rfb_named_array array = {take_text(in)};
    const array_header *shape = take(in, 1, sizeof *shape);
    if (shape && shape->rows <= UINT32_MAX && shape->cols <= UINT32_MAX && shape->precision <= RFB_FLOAT32) {
        rfb_precision precision = (rfb_precision)shape->precision;
        const void *values = take(in, shape->rows * shape->cols, rfb_element_size(precision));
        array.values = rfb_view_of(values, shape->rows, shape->cols, precision);
    } else {
        in->at = NULL;
    }
    return array;
}

static rfb_map *refuse_damaged(rfb_error *error)
{
    rfb_fail(error, RFB_INVALID, "the saved map is damaged or cut short");
    return NULL;
}

static rfb_map *take_map(reader *in, const rfb_variant *variant, memory_arena *memory, rfb_error *error)
{
    take_text(in);
    const map_header *header = take(in, 1, sizeof *header);
    if (!header || header->precision > RFB_FLOAT32 || header->train_rows > PTRDIFF_MAX / sizeof(double) ||
        header->array_count > (size_t)(in->end - in->at) / sizeof(array_header))
        return refuse_damaged(error);
    const char *kernel_name = take_text(in), *kernel_settings = take_text(in);
    const char *variant_name = take_text(in), *variant_settings = take_text(in);
    const double *centre = header->has_centre ? take(in, header->dim, sizeof(double)) : NULL;
    const double *column_sigmas = header->has_column_sigmas ? take(in, header->dim, sizeof(double)) : NULL;
    rfb_named_array *arrays = arena_take(memory, 1, header->array_count, sizeof *arrays);
    if (!arrays) {
        rfb_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < header->array_count; i++)
        arrays[i] = take_array(in);
    if (in->at != in->end)
        return refuse_damaged(error);

    variant = variant ? variant : rfb_variant_find(variant_name);
    if (!variant || strcmp(variant->name, variant_name) != 0) {
        rfb_fail(error, RFB_INVALID, "the saved map needs the variant \"%.60s\"", variant_name);
        return NULL;
    }
    rfb_kernel *kernel = rfb_kernel_by_name(kernel_name, header->sigma, kernel_settings, error);
    rfb_problem problem = {
        .kernel = kernel,
        .dim = header->dim,
        .width = header->width,
        .precision = (rfb_precision)header->precision,
        .seed = header->seed,
        .split = header->split,
        .train = {rfb_view_of(NULL, header->train_rows, header->dim, RFB_FLOAT64), centre, column_sigmas},
        .targets = rfb_view_of(NULL, header->target_rows, header->target_cols, RFB_FLOAT64),
    };
    rfb_saved_map saved = {header->is_stored, arrays, header->array_count, header->width, centre, header->probe_sums};
    rfb_map *map = NULL;
    if (kernel && rfb_settings_parse(variant->params, variant_settings, &problem.settings, error) == RFB_OK)
        map = rfb_map_restore(variant, &problem, &saved, error);
    return map_own_kernel(map, kernel);
}

static bool starts_with(const void *bytes, size_t length, const char *prefix)
{
    return bytes && length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

rfb_map *rfb_map_load(const void *bytes, size_t length, const rfb_variant *variant, rfb_error *error)
{
    if (!starts_with(bytes, length, MAGIC)) {
        rfb_fail(error, RFB_INVALID, "these bytes are not a saved map");
        return NULL;
    }
    if (length < sizeof FIRST_LINE + WORD || length % WORD)
        return refuse_damaged(error);
    if (!starts_with(bytes, length, FIRST_LINE)) {
        rfb_fail(error, RFB_INVALID, "the saved map has a later format version than 1; use a newer librffbench");
        return NULL;
    }
    length -= WORD;
    if (memcmp(&(uint64_t){checksum(bytes, length)}, (const char *)bytes + length, WORD) != 0)
        return refuse_damaged(error);

    /* The caller's bytes need not be aligned. */
    AUTO_RELEASE memory_arena memory = {0};
    char *aligned = arena_take(&memory, 1, length, 1);
    if (!aligned) {
        rfb_out_of_memory(error);
        return NULL;
    }
    memcpy(aligned, bytes, length);
    callers_enter();
    rfb_map *map = take_map(&(reader){aligned, aligned + length}, variant, &memory, error);
    callers_leave();
    return map;
}
