/* What a map holds. */
#include "core/map_private.h"
#include "numerics/sizes.h"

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
