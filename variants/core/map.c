/* What a map holds, and how it is applied to rows. */
#include "core/map_private.h"
#include "numerics/sizes.h"

#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <rffbench/linalg.h>
#include <stdlib.h>
#include <string.h>

/* Rows a multiple of this many bytes apart would share a few sets of the cache. */
enum { ALIASING_BYTES = 512 };

rfb_matrix rfb_map_add_array(rfb_map *map, const char *name, size_t rows, size_t cols, rfb_precision precision)
{
    size_t size = rfb_element_size(precision), name_bytes = strlen(name) + 1;
    bool aliases = rows > 1 && cols > 0 && cols % (ALIASING_BYTES / size) == 0;
    rfb_matrix matrix = {NULL, rows, cols, aliases ? cols + CACHE_LINE / size : cols, precision};
    named_array *array = arena_take(&map->memory, 1, 1, sizeof *array + name_bytes);
    if (array)
        matrix.data = arena_take(&map->memory, rows, matrix.stride, size);
    if (!matrix.data)
        return matrix;

    array->matrix = matrix;
    memcpy(array->name, name, name_bytes);
    named_array **end = &map->arrays;
    while (*end)
        end = &(*end)->next;
    *end = array;
    map->array_bytes += rows * cols * size;
    return matrix;
}

rfb_view rfb_map_array(const rfb_map *map, const char *name)
{
    for (const named_array *array = map->arrays; array; array = array->next)
        if (strcmp(array->name, name) == 0)
            return rfb_as_view(array->matrix);
    return (rfb_view){0};
}

rfb_view rfb_map_array_at(const rfb_map *map, size_t index, const char **name)
{
    const named_array *array = map->arrays;
    for (; array && index; index--)
        array = array->next;
    if (name)
        *name = array ? array->name : NULL;
    return array ? rfb_as_view(array->matrix) : (rfb_view){0};
}

void rfb_map_set_handle(rfb_map *map, void *handle, size_t bytes, void (*release)(void *handle))
{
    if (map->release && map->handle != handle)
        map->release(map->handle);
    map->handle = handle;
    map->handle_bytes = bytes;
    map->release = release;
}

const void *rfb_map_handle(const rfb_map *map)
{
    return map->handle;
}

const rfb_problem *rfb_map_problem(const rfb_map *map)
{
    return &map->problem;
}

const rfb_description *rfb_map_description(const rfb_map *map)
{
    return &map->description;
}

size_t rfb_map_bytes(const rfb_map *map)
{
    return map->array_bytes + map->handle_bytes;
}

double rfb_map_prefix_factor(const rfb_map *map, size_t width)
{
    return map->description.traits & RFB_AVERAGED ? sqrt((double)map->problem.width / (double)width) : 1;
}

rfb_map *map_own_kernel(rfb_map *map, rfb_kernel *kernel)
{
    if (map)
        map->own_kernel = kernel;
    else
        rfb_kernel_free(kernel);
    return map;
}

void rfb_map_free(rfb_map *map)
{
    if (!map)
        return;
    if (map->release)
        map->release(map->handle);
    rfb_kernel_free(map->own_kernel);
    arena_release(&map->memory);
    free(map);
}

/* OpenBLAS has a fixed pool of buffers, and prints a warning when its callers and its own threads use them up. */
enum { MOST_THREADS = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t vacancy = PTHREAD_COND_INITIALIZER;
static size_t inside;

size_t rfb_most_threads(void)
{
    /* The serial build gives wrong results when threads call it at once. */
    return openblas_get_parallel() == 0 ? 1 : MOST_THREADS;
}

void callers_enter(void)
{
    pthread_mutex_lock(&lock);
    while (inside == rfb_most_threads())
        pthread_cond_wait(&vacancy, &lock);
    inside++;
    pthread_mutex_unlock(&lock);
}

void callers_leave(void)
{
    pthread_mutex_lock(&lock);
    inside--;
    pthread_cond_signal(&vacancy);
    pthread_mutex_unlock(&lock);
}

enum { BLOCK_ROWS = 512 };

static size_t prepared_bytes(const rfb_map *map, size_t rows)
{
    return aligned_bytes(rows * map->problem.dim * rfb_element_size(map->problem.precision));
}

size_t rfb_map_scratch_bytes(const rfb_map *map, size_t rows)
{
    const rfb_description *needs = &map->description;
    return prepared_bytes(map, rows) + aligned_bytes(needs->scratch_bytes + rows * needs->scratch_bytes_per_row);
}

void rfb_map_transform_unmixed(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    if (!x.rows)
        return;
    const rfb_problem *problem = &map->problem;
    rfb_rows rows = {x, problem->train.centre, problem->train.column_sigmas};
    void *room = scratch_take(&scratch, prepared_bytes(map, x.rows));
    if (rows.centre || rows.column_sigmas || x.precision != problem->precision) {
        rfb_matrix prepared = rfb_matrix_of(room, x.rows, x.cols, problem->precision);
        rfb_rows_read(&rows, 0, prepared);
        x = rfb_as_view(prepared);
    }
    map->variant->transform(map, x, z, scratch);
}

void rfb_map_transform_block(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    rfb_map_transform_unmixed(map, x, z, scratch);
    rfb_view mixing = rfb_map_array(map, RFB_MIXING_ARRAY);
    if (mixing.data)
        rfb_trmm(z, mixing, RFB_TRANSPOSED);
}

static rfb_status check_shapes(const rfb_problem *problem, rfb_view x, rfb_matrix z, rfb_error *error)
{
    if (x.cols != problem->dim)
        return rfb_fail(error, RFB_INVALID, "the rows have %zu columns, but the map takes %zu", x.cols, problem->dim);
    if (z.rows != x.rows || z.cols != problem->width || z.precision != problem->precision)
        return rfb_fail(error, RFB_INVALID, "the features need a %zu x %zu %s matrix, not a %zu x %zu %s one", x.rows,
                        problem->width, rfb_precision_name(problem->precision), z.rows, z.cols,
                        rfb_precision_name(z.precision));
    if (x.stride < x.cols || z.stride < z.cols)
        return rfb_fail(error, RFB_INVALID, "a matrix's stride is less than its number of columns");
    if (x.rows && (!x.data || !z.data))
        return rfb_fail(error, RFB_INVALID, "a matrix has no data");
    return RFB_OK;
}

rfb_status rfb_map_transform(const rfb_map *map, rfb_view x, rfb_matrix z, rfb_error *error)
{
    if (!map)
        return rfb_fail(error, RFB_INVALID, "no map was given");
    rfb_status status = check_shapes(&map->problem, x, z, error);
    if (status != RFB_OK || !x.rows)
        return status;

    void *scratch = aligned_alloc(CACHE_LINE, rfb_map_scratch_bytes(map, min_size(x.rows, BLOCK_ROWS)));
    if (!scratch)
        return rfb_out_of_memory(error);
    callers_enter();
    for (size_t first = 0; first < x.rows; first += BLOCK_ROWS) {
        size_t rows = min_size(BLOCK_ROWS, x.rows - first);
        rfb_map_transform_block(map, rfb_view_block(x, first, 0, rows, x.cols),
                                rfb_matrix_block(z, first, 0, rows, z.cols), scratch);
    }
    callers_leave();
    free(scratch);
    return RFB_OK;
}
