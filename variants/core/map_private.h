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

#endif
