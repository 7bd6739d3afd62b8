/* What every learner fits, and how it is applied to rows and scored. */
#ifndef LEARNERS_LINEAR_MODEL_H
#define LEARNERS_LINEAR_MODEL_H

#include "measure/pass.h"

/* scores = weights z + intercepts, for a map's features z at the width `weights.cols`. Both are float64, with a row or
 * an entry per output. A model that could not be fitted has NULL data. */
typedef struct {
    rfb_matrix weights;
    double *intercepts;
} linear_model;

/* With zero weights and intercepts. */
linear_model linear_model_new(size_t outputs, size_t width);
void linear_model_clear(linear_model *model);

/* `factor` times the weights, for the map's unmixed output: this spares each row a D x D product. They are float64;
 * free them with buffer_free. */
rfb_matrix linear_model_fold(const rfb_map *map, rfb_view weights, double factor);

/* Receives one model's float64 scores for the rows from `first` on, and may add to that model's `sums`. */
typedef void (*score_reader)(const void *context, size_t first, rfb_view scores, double *sums);

/* Applies `count` models of different widths in one pass over the features of x. `totals` gets `sum_count` sums per
 * model, added up in an order that only the shapes decide. Models that were not fitted are passed over. */
void score_rows(const rfb_map *map, const linear_model *models, size_t count, rfb_view x, score_reader read,
                const void *context, double *totals, size_t sum_count);
/* For such models at the pass's first `count` widths: their bytes, which scoring takes again for folded copies; the
 * scratch bytes of each thread beyond a block of features; and the cost of applying them to `rows` rows. */
double score_rows_bytes(const sweep_pass *pass, size_t count, double outputs);
double score_rows_scratch(const sweep_pass *pass, double rows, double outputs);
double score_rows_cost(const sweep_pass *pass, size_t count, double rows, double outputs);

/* Fills `scores` (float64, a row per row of x, a column per output). */
void linear_model_predict(const rfb_map *map, const linear_model *model, rfb_view x, rfb_matrix scores);
/* The first class with the highest score. */
size_t best_class(const double *scores, size_t class_count);

/* The RMSE or error rate on the stage's test rows: of given scores, or of each of `count` models. It is not finite if
 * the scores are not. */
double test_error_of_scores(const sweep_stage *stage, rfb_view scores);
void test_errors(const sweep_stage *stage, const rfb_map *map, const linear_model *models, size_t count,
                 double *errors);

#endif
