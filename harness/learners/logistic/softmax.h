/* Probabilities and the log loss, from one row's scores. */
#ifndef LEARNERS_LOGISTIC_SOFTMAX_H
#define LEARNERS_LOGISTIC_SOFTMAX_H

#include <stddef.h>

/* The score of a class that no fitted row has. Its best intercept would be minus infinity. */
#define UNSEEN_CLASS_SCORE (-1e300)

/* `probabilities` may be `scores`. */
void softmax(const double *scores, size_t class_count, double *probabilities);
/* In nats. */
double log_loss(const double *scores, size_t class_count, size_t label);
/* For rows that were not fitted. No probability counts as less than DBL_EPSILON, as in scikit-learn's log_loss, which
 * keeps the loss of an unseen class finite. */
double clipped_log_loss(const double *scores, size_t class_count, size_t label);

#endif
