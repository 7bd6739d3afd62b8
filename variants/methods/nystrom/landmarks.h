/* Ways to choose Nystrom's landmarks among, or from, the training rows. */
#ifndef METHODS_NYSTROM_LANDMARKS_H
#define METHODS_NYSTROM_LANDMARKS_H

#include <rffbench/rffbench.h>

typedef struct {
    bool nested; /* fewer landmarks are a prefix */
    /* The scratch memory that `choose` takes. */
    size_t (*bytes)(size_t train_rows, size_t count, size_t dim);
    /* Fills the float64 rows of `landmarks`, which are no more than the training rows. */
    rfb_status (*choose)(const rfb_problem *problem, rfb_context *context, rfb_matrix landmarks, rfb_error *error);
    double (*cost)(const rfb_problem *problem); /* of `choose`, in the unit of rfb_cost */
} landmark_method;

extern const landmark_method kmeans_landmarks, rls_landmarks, rpcholesky_landmarks;

/* The share of itself that is added to each diagonal entry of a kernel matrix, so that repeated landmarks factor. */
static inline double landmark_jitter(rfb_precision precision)
{
    return precision == RFB_FLOAT64 ? 1e-10 : 1e-5;
}

/* k(x, x) for every training row, in scratch memory. Fails if the kernel overflows. */
rfb_status landmark_diagonal(const rfb_problem *problem, rfb_context *context, double **diagonal, rfb_error *error);
rfb_status landmark_overflow(rfb_error *error);

#endif
