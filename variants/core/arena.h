/* Allocations that are freed together. */
#ifndef CORE_ARENA_H
#define CORE_ARENA_H

#include <rffbench/matrix.h>

/* Starts zeroed. */
typedef struct {
    struct arena_block *newest;
} memory_arena;

/* rows x cols zeroed elements, aligned to a cache line and followed by a spare one that vector loops may read.
 * Returns NULL when the size overflows or memory runs out. */
void *arena_take(memory_arena *arena, size_t rows, size_t cols, size_t size);
/* The same as a matrix with contiguous rows, whose data may be NULL. */
rfb_matrix arena_matrix(memory_arena *arena, size_t rows, size_t cols, rfb_precision precision);
void arena_release(memory_arena *arena);
/* Marks a local arena that is released when it goes out of scope. */
#define AUTO_RELEASE __attribute__((cleanup(arena_release)))

#endif
