/* What is known of each row. Records stay encoded, and those of a journal stay in its file, so that millions of
 * rows take little memory. Threads may read while others enter different rows. */
#ifndef SWEEP_LEDGER_H
#define SWEEP_LEDGER_H

#include "results/manifest.h"
#include "sweep/plan.h"

typedef struct sweep_ledger sweep_ledger;

/* One pass of the plan; `seed` is an index. */
typedef struct {
    const planned_stage *stage;
    const planned_job *job;
    size_t seed;
} pass_place;

/* Starts with the skipped rows and with those that the journal holds. Both arguments must outlive it. */
sweep_ledger *ledger_new(const sweep_plan *plan, const journal_index *journal);
void ledger_free(sweep_ledger *ledger);

/* True once the pass is entered, or is not worth running because its row has failed in an earlier phase. */
bool ledger_has_pass(const sweep_ledger *ledger, pass_place place);
/* Enters the pass from the journal, if it is there. A sampler's pass can be found only by what it drew. */
bool ledger_recall(sweep_ledger *ledger, pass_place place, const char *drawn_digest);
/* The same for every pass of a stage, as after its jobs are listed anew. */
void ledger_recall_stage(sweep_ledger *ledger, const planned_stage *stage);
/* Enters a copy of a pass's encoded records. */
void ledger_enter(sweep_ledger *ledger, pass_place place, const GByteArray *records);

/* Both return false for a row that is not finished. Reading otherwise initialises the record. */
bool ledger_status(const sweep_ledger *ledger, size_t row, row_status *status);
bool ledger_read(const sweep_ledger *ledger, size_t row, row_record *record);

row_tally ledger_tally(const sweep_ledger *ledger);
/* Whether any row comes from this one of journal_index_makers, and it is not this program. */
bool ledger_borrows_from(const sweep_ledger *ledger, size_t maker);

#endif
