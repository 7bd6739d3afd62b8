#include "measure/stopwatch.h"

#include <time.h>

static _Thread_local double uncharged_seconds;

double stopwatch_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec - uncharged_seconds;
}

void stopwatch_charge_only(double start, double seconds)
{
    uncharged_seconds += stopwatch_seconds() - start - seconds;
}
