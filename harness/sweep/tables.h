/* results.csv and the side tables, from the rows that are finished. */
#ifndef SWEEP_TABLES_H
#define SWEEP_TABLES_H

#include "common/owned_files.h"
#include "sweep/ledger.h"

/* It gives up with G_IO_ERROR_TIMED_OUT once the monotonic clock passes `*deadline`,
 * which another thread may bring forward. */
bool tables_draft(const sweep_plan *plan, const sweep_ledger *ledger, owned_files *drafts,
                  const _Atomic gint64 *deadline, GError **error);

#endif
