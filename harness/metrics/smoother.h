/* The ridge smoother S = K~ (K~ + n lambda I)^-1 of features Z with K~ = Z Z', which has no intercept. */
#ifndef METRICS_SMOOTHER_H
#define METRICS_SMOOTHER_H

#include "measure/metric.h"

typedef struct {
    double trace;            /* of S: the effective dimension */
    double trace_of_square;  /* of S S */
    double residual_squares; /* |f - S f|^2, or 0 without f */
} smoother_summary;

/* The lambda of spectral_delta and risk. */
double smoother_lambda(const option_set *options);
extern const option_info smoother_option_table[];
/* For the pass's width number `index`, from the float64 features at its largest. `f` has one value per row, or is NULL.
 * Returns false, having failed the record, if lambda is too small to factor. */
bool smoother_summarise(const measurement *given, rfb_view features, size_t index, const double *f,
                        smoother_summary *summary, row_record *record);

/* Of that at every width of the pass. */
double smoother_cost(const sweep_pass *pass, size_t rows);

extern const char smoother_lambda_too_small[];

#endif
