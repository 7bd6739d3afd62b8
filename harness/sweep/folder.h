/* A run's folder: whose files they are, who may write now, and what a run writes there: the journal as passes finish,
 * and the results from time to time. */
#ifndef SWEEP_FOLDER_H
#define SWEEP_FOLDER_H

#include "results/schema.h"
#include "sweep/budget.h"

/* Where a run goes without -o. */
char *run_folder_default(const sweep_config *config);
char *run_folder_journals(const char *path);
/* Refuses a folder in which a run would overwrite someone else's file, or an edited one. It writes nothing. */
bool run_folder_check(const char *path, const sweep_config *config, GError **error);
/* Whether the config being run is itself one of the files that a run writes there. */
bool run_folder_holds_config(const char *path, const sweep_config *config);

typedef struct sweep_output sweep_output;

/* Claims the folder. The arguments must outlive the result. Threads may call the functions below at once. */
sweep_output *sweep_output_open(const sweep *run, sweep_budget budget, const char *commit, GError **error);
void sweep_output_free(sweep_output *output);

typedef struct {
    pass_place place;
    GByteArray *records;
} finished_pass;

/* Appends journal entries, and only then puts the GArray of finished_pass in the ledger, so that no published row is
 * missing from the journal. Now and then it also writes the rows so far, for a report of a running sweep. */
bool sweep_output_record(sweep_output *output, const GByteArray *entries, const GArray *finished, GError **error);
/* Writes the results. A shard writes none. Partial results never replace complete ones, nor partial ones with rows
 * that they lack. */
bool sweep_output_finish(sweep_output *output, GError **error);
/* For a process that is about to exit: writes the finished rows, on the same terms, if that takes under `seconds`.
 * Returns whether it did. Nothing more is written to the results afterwards. */
bool sweep_output_interrupt(sweep_output *output, double seconds);

/* Whether the folder has results that this run has not replaced. */
bool sweep_output_has_earlier_results(const sweep_output *output);
/* Sentences on the files that it moved aside. */
const GPtrArray *sweep_output_notices(const sweep_output *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_output, sweep_output_free)

#endif
