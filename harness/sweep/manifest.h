/* run.json: what made the results, on which machine, and whether they are complete. */
#ifndef SWEEP_MANIFEST_H
#define SWEEP_MANIFEST_H

#include "sweep/budget.h"

GString *manifest_text(const sweep *run, sweep_budget budget, row_tally rows, const char *commit);

/* NULL where the folder has no run.json, or another program's. */
json_t *manifest_read(const char *folder);

typedef enum { MANIFEST_ABSENT, MANIFEST_PARTIAL, MANIFEST_COMPLETE } manifest_state;

/* Absent also where the folder's run.json is another program's. */
manifest_state manifest_read_state(const char *folder);

#endif
