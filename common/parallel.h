/* Threads. Work is cut into pieces by its shape alone, so the number of threads never changes a result. */
#ifndef COMMON_PARALLEL_H
#define COMMON_PARALLEL_H

#include <stddef.h>

/* Work runs side by side on single-threaded BLAS, which keeps the bits independent of -j. This changes the whole
 * process, so only `main` calls it. */
void blas_threads_stop(void);

/* Runs `work` on `workers` of `threads` threads, and returns when all are done. The other threads, and those whose
 * `work` has returned, help with the loops below. Outside a team those loops run on the calling thread. */
void parallel_team(size_t threads, size_t workers, void (*work)(void *context), void *context);

typedef struct {
    size_t count;
    void *context;
    size_t scratch_bytes; /* each thread that takes part gets its own, aligned to 64 bytes */
    void (*compute)(void *context, size_t piece, void *scratch);
    /* If not NULL, it follows each `compute` on the same thread, one piece at a time and in their order. */
    void (*merge)(void *context, size_t piece, void *scratch);
} parallel_loop;

/* A piece may run loops of its own. */
void parallel_run(parallel_loop loop);

typedef struct {
    size_t first, size;
} piece_range;

/* Cuts `total` items into the fewest pieces of at most `most`, of nearly equal size. None is empty. */
static inline size_t piece_count(size_t total, size_t most)
{
    return (total + most - 1) / most;
}

piece_range piece_of(size_t total, size_t most, size_t piece);

#endif
