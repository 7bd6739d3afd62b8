#include "common/address_space.h"

#include "common/error.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* OpenBLAS's pool of buffers, which keeps each mapped once it has been used. No header declares these. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

/* BUFFER_SIZE in OpenBLAS's common_x86_64.h, with its padding. */
static const double BLAS_BUFFER_BYTES = 129 << 20;
/* For small allocations, and libraries that are loaded later. */
static const double MARGIN_BYTES = 16 << 20;

static double limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? (double)limit.rlim_cur : INFINITY;
}

bool address_space_is_limited(void)
{
    return isfinite(limit_of(RLIMIT_AS)) || isfinite(limit_of(RLIMIT_DATA));
}

static double unmapped_bytes(void)
{
    if (!address_space_is_limited())
        return INFINITY;
    /* In pages: the whole size, four other fields, and the data. */
    char line[200] = "", *field = line;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file && !fgets(line, sizeof line, file))
        *line = '\0';
    if (file)
        fclose(file);
    double bytes[6];
    for (size_t i = 0; i < G_N_ELEMENTS(bytes); i++)
        bytes[i] = (double)strtoull(field, &field, 10) * (double)sysconf(_SC_PAGESIZE);
    return MIN(limit_of(RLIMIT_AS) - bytes[0], limit_of(RLIMIT_DATA) - bytes[5]);
}

bool address_space_has_blas_room(void)
{
    return unmapped_bytes() >= BLAS_BUFFER_BYTES + MARGIN_BYTES;
}

static double stack_bytes(void)
{
    size_t bytes = 0;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return (double)bytes;
}

/* A command may start one thread of its own, which watches for signals. */
static double spare_bytes(void)
{
    return unmapped_bytes() - MARGIN_BYTES - stack_bytes();
}

size_t address_space_left(void)
{
    double bytes = fmax(spare_bytes(), 0);
    return bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

static void map_blas_buffers(size_t count)
{
    g_autofree void **buffers = g_new(void *, count);
    for (size_t i = 0; i < count; i++)
        buffers[i] = blas_memory_alloc(0);
    for (size_t i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
}

bool address_space_reserve_first(GError **error)
{
    if (!address_space_is_limited())
        return true;
    double lacking = BLAS_BUFFER_BYTES - spare_bytes();
    if (lacking > 0)
        return input_error(error,
                           "the limit on address space (ulimit -v or -d) leaves too little memory for OpenBLAS; raise "
                           "it by at least %.0f MiB, and by what the data need",
                           ceil(lacking / (1 << 20)));
    /* Otherwise each thread reserves 64 MiB for a heap of its own. */
    mallopt(M_ARENA_MAX, 1);
    map_blas_buffers(1);
    return true;
}

size_t address_space_reserve_threads(size_t threads, double bytes)
{
    if (!address_space_is_limited())
        return threads;
    /* The estimates are of memory in use, which is less than what is mapped. */
    const double mapped_per_used = 1.5;
    double more = floor((spare_bytes() - mapped_per_used * bytes) / (BLAS_BUFFER_BYTES + stack_bytes()));
    size_t fitting = (size_t)CLAMP(1 + more, 1, (double)threads);
    map_blas_buffers(fitting);
    return fitting;
}
