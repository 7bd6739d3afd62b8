/* Runs a sweep's searches for sigma, then its pending passes side by side, and then those of `timing` one at a time. */
#ifndef SWEEP_SCHEDULE_H
#define SWEEP_SCHEDULE_H

#include "plugins/host.h"
#include "sweep/folder.h"

#include <stdatomic.h>

/* Shared with a thread that watches the run. */
typedef struct {
    atomic_size_t passes; /* done so far */
    _Atomic double cost;  /* the same, in the units of budget_passes_cost */
    atomic_bool stop;     /* set it to have no more passes started */
} sweep_progress;

void sweep_progress_add(sweep_progress *progress, size_t passes, double cost);

/* A pass that fails is no error: its rows say why. */
bool sweep_execute(const sweep *run, sweep_budget budget, variant_host *host, sweep_output *output,
                   sweep_progress *progress, GError **error);

#endif
