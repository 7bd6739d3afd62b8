#include "learners/logistic/softmax.h"

#include "learners/linear_model.h"

#include <float.h>
#include <math.h>

void softmax(const double *scores, size_t class_count, double *probabilities)
{
    double top = scores[best_class(scores, class_count)], total = 0;
    for (size_t k = 0; k < class_count; k++) {
        probabilities[k] = exp(scores[k] - top);
        total += probabilities[k];
    }
    for (size_t k = 0; k < class_count; k++)
        probabilities[k] /= total;
}

/* The best class is kept out of the sum, so that a tiny loss keeps its digits. */
double log_loss(const double *scores, size_t class_count, size_t label)
{
    size_t best = best_class(scores, class_count);
    double others = 0;
    for (size_t k = 0; k < class_count; k++)
        others += k == best ? 0 : exp(scores[k] - scores[best]);
    return scores[best] - scores[label] + log1p(others);
}

double clipped_log_loss(const double *scores, size_t class_count, size_t label)
{
    double loss = log_loss(scores, class_count, label), most = -log(DBL_EPSILON);
    return loss > most ? most : loss;
}
