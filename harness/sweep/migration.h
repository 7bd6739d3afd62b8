/* Finds the passes that version 0.1.0 left in a run folder, for --reuse-other-builds. That version hashed a list of
 * settings and its maker together. Nothing here may change, since it describes files that users hold. */
#ifndef SWEEP_MIGRATION_H
#define SWEEP_MIGRATION_H

#include "sweep/plan.h"

/* False unless version 0.1.0 wrote the folder's run.json, or a note says that it once did. `manifest` may be NULL. */
bool migration_find_maker(const json_t *manifest, run_notes *notes, journal_key *maker);
/* Sets `key_0_1` in each of the stage's jobs. `made` is the planned stage itself. */
void migration_set_keys(const sweep_config *config, plan_history history, planned_stage *stage,
                        const sweep_stage *made);
/* Appends the records of an entry under such a key to `out`, in today's encoding. False if they are malformed. */
bool migration_convert_records(const guint8 *bytes, size_t length, GByteArray *out);

#endif
