/* Two threads of a team add to one counter: under a lock if the argument is "locked", and otherwise in a race. */
#include "common/parallel.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

static GMutex lock;
static int counter;
static atomic_int arrived;

/* Relaxed operations order nothing, so the threads meet here without hiding the race. */
static void await_arrivals(int count)
{
    atomic_fetch_add_explicit(&arrived, 1, memory_order_relaxed);
    while (atomic_load_explicit(&arrived, memory_order_relaxed) < count)
        g_thread_yield();
}

static void add(void *context)
{
    const bool *locked = context;
    await_arrivals(2);
    if (*locked)
        g_mutex_lock(&lock);
    counter++;
    if (*locked)
        g_mutex_unlock(&lock);
    await_arrivals(4);
}

int main(int argc, char **argv)
{
    bool locked = argc > 1 && g_str_equal(argv[1], "locked");
    parallel_team(2, 2, add, &locked);
    return counter != 2;
}
