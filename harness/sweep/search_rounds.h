/* Runs the searches for sigma that a sweep needs, round by round, with the probes of a round side by side. */
#ifndef SWEEP_SEARCH_ROUNDS_H
#define SWEEP_SEARCH_ROUNDS_H

#include "sweep/schedule.h"

/* Afterwards the plan and the ledger have the passes at the chosen sigmas. A probe that fails is no error. */
bool search_rounds_run(const sweep *run, sweep_budget budget, variant_host *host, sweep_output *output,
                       sweep_progress *progress, GError **error);

#endif
