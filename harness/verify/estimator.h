/* The checks of a variant that hold on average over its seeds. */
#ifndef VERIFY_ESTIMATOR_H
#define VERIFY_ESTIMATOR_H

#include "verify/trial.h"

/* Adds findings on the bias, on the rate in D, and on the MSE beside that of independent paired features. */
void estimator_check(const verify_subject *subject, GArray *findings);

#endif
