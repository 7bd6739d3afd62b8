/* The gradient of the log loss of ridge's class scores. Unlike the squared loss, it heeds the rows near a boundary. */
#include "methods/learned/learned.h"

#include <cblas.h>
#include <math.h>
#include <sys/param.h>

/* The size of this loss's gradient by the scores, over that of the squared loss. */
static const double SHARE = 2;
/* The factor on the scores starts at the first, and changes by the second at each step. It is bounded, since it would
 * grow for ever on a batch without errors. */
static const double FIRST_SHARPNESS = 2, SHARPENING = 1.05, MOST_SHARPNESS = 12;

bool class_loss_new(const ridge_fit *ridge, rfb_context *context, class_loss *loss)
{
    *loss = (class_loss){float_matrix(context, ridge->most_rows, ridge->weights.rows),
                         float_matrix(context, ridge->weights.rows, ridge->weights.cols), FIRST_SHARPNESS};
    return loss->by_scores.data && loss->adjoint.data;
}

/* Ridge predicts centred targets, so the class's mean is added back. */
static float score(const ridge_fit *ridge, size_t row, size_t class)
{
    return float_row(ridge->y, row)[class] + float_row(ridge->residuals, row)[class] +
           (float)(ridge->examples->target_means[class] / ridge->examples->target_spread);
}

/* Fills `by_scores`, and moves the sharpness toward its best value. */
static void differentiate(class_loss *loss, const ridge_fit *ridge)
{
    rfb_matrix by_scores = loss->by_scores;
    for (size_t i = 0; i < by_scores.rows; i++) {
        float *row = float_row(by_scores, i), highest = -INFINITY;
        for (size_t k = 0; k < by_scores.cols; k++) {
            row[k] = score(ridge, i, k);
            highest = MAX(highest, row[k]);
        }
        for (size_t k = 0; k < by_scores.cols; k++)
            row[k] = MAX((row[k] - highest) * (float)loss->sharpness, -30); /* subnormal numbers are slow */
    }
    rfb_exp(by_scores);

    double slope = 0;
    for (size_t i = 0; i < by_scores.rows; i++) {
        float *row = float_row(by_scores, i), total = cblas_sasum((int)by_scores.cols, row, 1);
        for (size_t k = 0; k < by_scores.cols; k++) {
            row[k] = row[k] / total - (float)(float_row(ridge->y, i)[k] > 0);
            slope += row[k] * score(ridge, i, k);
        }
    }
    loss->sharpness = fmin(loss->sharpness * (slope < 0 ? SHARPENING : 1 / SHARPENING), MOST_SHARPNESS);
}

/* With G the gradient by the scores, W the weights and U those that ridge gives for the targets G, the gradient by the
 * features Z is (G - Z U') W - (the residuals) U. */
void class_loss_pull(class_loss *loss, const ridge_fit *ridge, rfb_matrix pulls)
{
    differentiate(loss, ridge);
    int count = (int)(loss->by_scores.rows * loss->by_scores.cols);
    double factor =
        SHARE * cblas_snrm2(count, ridge->residuals.data, 1) / fmax(cblas_snrm2(count, loss->by_scores.data, 1), 1e-3);
    rfb_view features = rfb_as_view(ridge->features), by_scores = rfb_as_view(loss->by_scores);
    rfb_gemm(1, by_scores, RFB_TRANSPOSED, features, RFB_PLAIN, 0, ridge->cross);
    ridge_divide(ridge, loss->adjoint);
    rfb_gemm(-1, features, RFB_PLAIN, rfb_as_view(loss->adjoint), RFB_TRANSPOSED, 1, loss->by_scores);
    rfb_gemm(factor, by_scores, RFB_PLAIN, rfb_as_view(ridge->weights), RFB_PLAIN, 1, pulls);
    rfb_gemm(-factor, rfb_as_view(ridge->residuals), RFB_PLAIN, rfb_as_view(loss->adjoint), RFB_PLAIN, 1, pulls);
}
