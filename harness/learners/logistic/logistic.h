/* Logistic regression: the mean log loss plus lambda |w|^2, with intercepts that are not penalised. Its models have a
 * score per class, and the softmax of the scores gives the probabilities. */
#ifndef LEARNERS_LOGISTIC_LOGISTIC_H
#define LEARNERS_LOGISTIC_LOGISTIC_H

#include "learners/learner.h"

/* The `logistic:` block of a config. */
extern const option_info logistic_option_table[];

/* The greatest lambda that did not converge at the pass's width number `index`, or 0. */
double logistic_unconverged_lambda(const learner_fit *fit, size_t index);

#endif
