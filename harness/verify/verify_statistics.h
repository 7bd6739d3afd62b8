/* The checks of a variant that hold on average over its seeds. */
#ifndef VERIFY_VERIFY_STATISTICS_H
#define VERIFY_VERIFY_STATISTICS_H

#include "verify/verify_trial.h"

/* Adds findings on the bias, on the rate in D, and on the MSE beside that of independent paired features. */
void verify_statistics(const verify_subject *subject, GArray *findings);

#endif
