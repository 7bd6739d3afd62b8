#include "core/callers.h"

#include <cblas.h>
#include <pthread.h>
#include <rffbench/linalg.h>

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
