#include "common/buffer.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, SPARE_SLOTS = 6 };

/* Each pass needs the same large buffers as the last, and fresh pages cost a tenth of its time, so each thread keeps
 * a few. The sanitizer must see every release. */
#ifdef __SANITIZE_ADDRESS__
static const size_t LARGEST_SPARE = 0;
#else
static const size_t LARGEST_SPARE = 80 << 20;
#endif

static void drop_spares(void **spares)
{
    for (size_t i = 0; i < SPARE_SLOTS; i++)
        g_clear_pointer(&spares[i], free);
}

static void free_spares(void *spares)
{
    drop_spares(spares);
    g_free(spares);
}

static void **thread_spares(void)
{
    static GPrivate key = G_PRIVATE_INIT(free_spares);
    if (!g_private_get(&key))
        g_private_set(&key, g_new0(void *, SPARE_SLOTS));
    return g_private_get(&key);
}

void *buffer_try_new(size_t bytes)
{
    void *buffer;
    if (posix_memalign(&buffer, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, MAX(bytes, 1)) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(buffer, bytes, MADV_HUGEPAGE);
    return buffer;
}

static void *allocate(size_t bytes)
{
    void *buffer = buffer_try_new(bytes);
    if (!buffer)
        g_error("failed to allocate %zu bytes", bytes);
    return buffer;
}

void *buffer_new(size_t bytes)
{
    if (bytes < HUGE_PAGE)
        return allocate(bytes);

    void **spares = thread_spares(), **best = NULL;
    for (void **spare = spares; spare < spares + SPARE_SLOTS; spare++)
        if (malloc_usable_size(*spare) >= bytes && (!best || malloc_usable_size(*spare) < malloc_usable_size(*best)))
            best = spare;
    if (best)
        return g_steal_pointer(best);

    /* Spares go before memory grows, so that they do not add to its peak. */
    drop_spares(spares);
    return allocate((bytes / HUGE_PAGE + 1) * HUGE_PAGE);
}

void buffer_free(void *buffer)
{
    size_t bytes = malloc_usable_size(buffer);
    bool is_reusable = bytes >= HUGE_PAGE && bytes <= LARGEST_SPARE && (uintptr_t)buffer % HUGE_PAGE == 0;
    for (size_t i = 0; is_reusable && i < SPARE_SLOTS; i++)
        if (!thread_spares()[i]) {
            thread_spares()[i] = buffer;
            return;
        }
    free(buffer);
}

static size_t row_bytes(size_t cols, rfb_precision precision)
{
    size_t lines = (cols * rfb_element_size(precision) + CACHE_LINE - 1) / CACHE_LINE;
    return (lines | 1) * CACHE_LINE;
}

size_t buffer_matrix_bytes(size_t rows, size_t cols, rfb_precision precision)
{
    return rows * row_bytes(cols, precision);
}

rfb_matrix buffer_take(void **cursor, size_t rows, size_t cols, rfb_precision precision)
{
    rfb_matrix matrix = {*cursor, rows, cols, row_bytes(cols, precision) / rfb_element_size(precision), precision};
    *cursor = (char *)*cursor + buffer_matrix_bytes(rows, cols, precision);
    return matrix;
}

rfb_matrix buffer_matrix(size_t rows, size_t cols, rfb_precision precision)
{
    void *buffer = buffer_new(buffer_matrix_bytes(rows, cols, precision));
    return buffer_take(&buffer, rows, cols, precision);
}

owned_matrix owned_matrix_new(size_t rows, size_t cols)
{
    /* Fresh zeroed pages take no memory until they are written, and half of a triangular matrix never is. */
    return rfb_matrix_of(g_malloc0_n(rows, cols * sizeof(double)), rows, cols, RFB_FLOAT64);
}

void owned_matrix_clear(owned_matrix *matrix)
{
    g_clear_pointer(&matrix->data, buffer_free);
}
