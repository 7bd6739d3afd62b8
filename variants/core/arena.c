#include "core/arena.h"

#include "numerics/sizes.h"

#include <stdint.h>
#include <stdlib.h>

struct arena_block {
    struct arena_block *older;
};

void *arena_take(memory_arena *arena, size_t rows, size_t cols, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(rows, cols, &bytes) || __builtin_mul_overflow(bytes, size, &bytes) ||
        bytes > PTRDIFF_MAX / 2)
        return NULL;
    /* Unlike aligned_alloc and memset, calloc does not touch fresh pages. */
    struct arena_block *block = calloc(1, sizeof *block + bytes + 2 * CACHE_LINE);
    if (!block)
        return NULL;
    block->older = arena->newest;
    arena->newest = block;
    char *start = (char *)(block + 1);
    return start + -(uintptr_t)start % CACHE_LINE;
}

rfb_matrix arena_matrix(memory_arena *arena, size_t rows, size_t cols, rfb_precision precision)
{
    return rfb_matrix_of(arena_take(arena, rows, cols, rfb_element_size(precision)), rows, cols, precision);
}

void arena_release(memory_arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
