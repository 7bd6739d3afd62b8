/* Small facts that a run folder keeps beside its passes, because they are costly or impossible to find again. They
 * are stored as a journal of their own. Threads may use one set of notes at once. */
#ifndef SWEEP_NOTES_H
#define SWEEP_NOTES_H

#include "sweep/journal.h"

typedef struct run_notes run_notes;

/* `journals` is the folder of the run's journals, and need not exist. */
run_notes *run_notes_open(const char *journals, GError **error);
void run_notes_free(run_notes *notes);

/* Copies the note to `value`, if there is one of that size. */
bool run_notes_find(run_notes *notes, const journal_key *key, void *value, size_t size);
void run_notes_add(run_notes *notes, const journal_key *key, const void *value, size_t size);
/* Writes those that were added. */
bool run_notes_save(run_notes *notes, GError **error);

#endif
