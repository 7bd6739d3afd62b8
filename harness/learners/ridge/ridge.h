/* Ridge regression on a map's features, tuned on validation rows, for every width of a pass at once. */
#ifndef LEARNERS_RIDGE_RIDGE_H
#define LEARNERS_RIDGE_RIDGE_H

#include "measure/pass.h"

typedef struct {
    const double *lambdas; /* ascending and distinct */
    size_t lambda_count;
    bool intercept;
} ridge_options;

extern const option_info ridge_option_table[];
ridge_options ridge_options_of(const option_set *options);

typedef struct {
    bool solved;                   /* if false, no lambda could be factored, and there may be no weights */
    double lambda, validation_mse; /* the latter is in the stage's target_unit, and NaN without validation rows */
    bool lambda_at_edge;
    /* scores = weights z + intercepts, for the features z at this width. Both are float64, with a row or an entry for
     * each column of the stage's targets. Scores are in the data's own units. */
    rfb_matrix weights;
    double *intercepts;
} ridge_model;

/* Unsolved, with zero weights. */
ridge_model ridge_model_new(size_t rows, size_t width);
void ridge_model_clear(ridge_model *model);

/* The metrics that need these models. */
#define RIDGE_METRICS (1U << METRIC_RIDGE_TEST_ERROR | 1U << METRIC_EXACT_RIDGE)

memory_need ridge_memory(const sweep_stage *stage, size_t width);

/* Other work, for threads that the solvers cannot keep busy. */
typedef struct {
    void (*run)(void *context);
    void *context;
} side_job;

/* A model for each of the pass's widths, or NULL if the features are not finite. On success `meanwhile`, which may be
 * NULL, has run. */
ridge_model *ridge_fit(const sweep_pass *pass, const rfb_map *map, const side_job *meanwhile, GError **error);
void ridge_models_free(ridge_model *models, size_t count);

/* `factor` times the weights, for the map's unmixed output: this spares each row a D x D product. They are float64;
 * free them with buffer_free. */
rfb_matrix ridge_fold_weights(const rfb_map *map, rfb_view weights, double factor);
/* Fills `scores` (float64, a row for each of x, a column an output) from one model. */
void ridge_predict(const rfb_map *map, const ridge_model *model, rfb_view x, rfb_matrix scores);
/* The first class with the highest score. */
size_t ridge_best_class(const double *scores, size_t class_count);
/* RMSE or error rate of scores for the stage's test rows. */
double ridge_test_error(const sweep_stage *stage, rfb_view scores);

#endif
