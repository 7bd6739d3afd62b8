/* The checks that hold for every draw of every variant. `verify` and the test suite both run them. */
#ifndef VERIFY_CONTRACT_H
#define VERIFY_CONTRACT_H

#include "verify/trial.h"

/* Adds a finding for each check that applies, over several sizes and both precisions. If the variant accepts none of
 * them, it adds one OUTCOME_SKIP instead. BLAS must be set to one thread. */
void contract_check(const verify_subject *subject, GArray *findings);
bool contract_has_check(const char *name);

#endif
