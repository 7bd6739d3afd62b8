/* The inside of a map, shared by the files that fit, store and apply it. */
#ifndef CORE_MAP_PRIVATE_H
#define CORE_MAP_PRIVATE_H

#include "core/arena.h"

#include <rffbench/map.h>

typedef struct named_array {
    struct named_array *next;
    rfb_matrix matrix;
    char name[];
} named_array;

struct rfb_map {
    const rfb_variant *variant;
    rfb_problem problem;    /* with the map's own copies of the centre and the column sigmas */
    rfb_kernel *own_kernel; /* or NULL, if the caller keeps it */
    rfb_description description;
    memory_arena memory;
    named_array *arrays;
    size_t array_bytes;
    void *handle;
    size_t handle_bytes;
    void (*release)(void *handle);
};

/* Gives the kernel to the map, or frees it if the map is NULL. Returns the map. */
rfb_map *map_own_kernel(rfb_map *map, rfb_kernel *kernel);

/* Refuses signs of the wrong shape, or other than +1 and -1. */
rfb_status map_check_signs(const rfb_map *map, rfb_error *error);

/* These keep the threads inside the library to as many as OpenBLAS can serve. Calls must not nest. */
void callers_enter(void);
void callers_leave(void);

/* rfb_bandwidth_median for rows in any order. The sample is the same for every seed. */
double bandwidth_median_of_unshuffled(const rfb_kernel_type *type, rfb_view rows);

#endif
