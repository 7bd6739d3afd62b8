/* Probabilities and the log loss, from one row's scores. */
#ifndef LEARNERS_LOGISTIC_SOFTMAX_H
#define LEARNERS_LOGISTIC_SOFTMAX_H

#include <stddef.h>

/* The score of a class that no fitted row has. Its best intercept would be minus infinity. */
#define UNSEEN_CLASS_SCORE (-1e300)

/* `probabilities` may be `scores`. */
void softmax(const double *scores, size_t class_count, double *probabilities);
/* In nats. An unseen class counts as having the probability DBL_EPSILON, as in scikit-learn's log_loss. */
double log_loss(const double *scores, size_t class_count, size_t label);

#endif
