/* ThreadSanitizer cannot see into GLib's locks or OpenMP's runtime, so it would take everything that they protect for a
 * race. The linker's --wrap sends the program's calls through these functions. Each calls the real one, and declares
 * only the ordering that it guarantees. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names.
void __real_g_mutex_lock(GMutex *mutex);
void __real_g_mutex_unlock(GMutex *mutex);
void __real_g_cond_wait(GCond *condition, GMutex *mutex);
gboolean __real_g_once_init_enter(void *location);
void __real_g_once_init_leave(void *location, gsize result);
void __real_GOMP_parallel(void (*body)(void *data), void *data, unsigned threads, unsigned flags);

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_once_init_enter(void *location)
{
    gboolean is_first = __real_g_once_init_enter(location);
    __tsan_acquire(location);
    return is_first;
}

void __wrap_g_once_init_leave(void *location, gsize result)
{
    __tsan_release(location);
    __real_g_once_init_leave(location, result);
}

/* The start and the end have different addresses, so that a thread that starts late is not taken to follow one that
 * has already finished. */
typedef struct {
    void (*body)(void *data);
    void *data;
    char start, end;
} parallel_region;

static void run_region(void *context)
{
    parallel_region *region = context;
    __tsan_acquire(&region->start);
    region->body(region->data);
    __tsan_release(&region->end);
}

void __wrap_GOMP_parallel(void (*body)(void *data), void *data, unsigned threads, unsigned flags)
{
    parallel_region region = {body, data};
    __tsan_release(&region.start);
    __real_GOMP_parallel(run_region, &region, threads, flags);
    __tsan_acquire(&region.end);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
