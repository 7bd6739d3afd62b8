/* The names of the metrics and of the columns that they add to results.csv. */
#ifndef METRICS_METRIC_ID_H
#define METRICS_METRIC_ID_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    METRIC_KERNEL_MSE,
    METRIC_UNIFORM_ERROR,
    METRIC_RIDGE_TEST_ERROR,
    METRIC_THEORY,
    METRIC_FROBENIUS_ERROR,
    METRIC_SPECTRAL_ERROR,
    METRIC_SPECTRAL_DELTA,
    METRIC_EXACT_RIDGE,
    METRIC_RISK,
    METRIC_MMD,
    METRIC_PROFILE,
    METRIC_TIMING,
    METRIC_COUNT
} metric_id;

/* A bit for each metric_id. */
typedef uint32_t metric_set;

/* Those that set the approximate kernel matrix against the exact one. */
enum {
    KERNEL_ERROR_METRICS = 1U << METRIC_KERNEL_MSE | 1U << METRIC_UNIFORM_ERROR | 1U << METRIC_FROBENIUS_ERROR |
                           1U << METRIC_SPECTRAL_ERROR | 1U << METRIC_SPECTRAL_DELTA | 1U << METRIC_MMD
};

static inline metric_set metric_bit(metric_id id)
{
    return 1U << (unsigned)id;
}

static inline bool metric_set_has(metric_set set, metric_id id)
{
    return (set & metric_bit(id)) != 0;
}

/* In the order of results.csv. Journals store these numbers, so a new column goes last. */
typedef enum {
    COLUMN_KERNEL_MSE,
    COLUMN_UNIFORM_ERROR,
    COLUMN_RIDGE_TEST_ERROR,
    COLUMN_RIDGE_LAMBDA,
    COLUMN_RIDGE_VALIDATION_MSE,
    COLUMN_RIDGE_LAMBDA_AT_EDGE,
    COLUMN_THEORY_MSE,
    COLUMN_THEORY_UNIFORM_BOUND,
    COLUMN_FROBENIUS_ERROR,
    COLUMN_SPECTRAL_ERROR,
    COLUMN_DELTA1,
    COLUMN_DELTA2,
    COLUMN_EFFECTIVE_DIMENSION,
    COLUMN_EXACT_TEST_ERROR,
    COLUMN_PREDICTION_GAP,
    COLUMN_RISK,
    COLUMN_MMD_EXACT,
    COLUMN_MMD_APPROX,
    COLUMN_MMD_ERROR,
    COLUMN_FIT_SECONDS,
    COLUMN_TRANSFORM_NS_PER_ROW,
    COLUMN_RIDGE_SECONDS,
    COLUMN_MAP_BYTES,
    COLUMN_RIDGE_VALIDATION_RMSE,
    COLUMN_EXACT_VALIDATION_RMSE,
    COLUMN_KERNEL_RMS,
    COLUMN_KERNEL_OFF_DIAGONAL,
    COLUMN_KERNEL_VARIATION,
    COLUMN_COUNT
} column_id;

typedef enum {
    KIND_ERROR,     /* an error of the approximation: lower is better */
    KIND_COST,      /* time or memory: lower is better */
    KIND_REFERENCE, /* what theory or the exact kernel gives */
    KIND_DETAIL,
    KIND_PROBLEM, /* describes the data and kernel, so it is not summarised by cell */
    KIND_FLAG     /* written as true or false */
} column_kind;

typedef struct {
    const char *name, *label; /* the label is for axes and captions */
    metric_id metric;
    column_kind kind;
} column_info;

typedef struct {
    const char *name, *summary;
} metric_info;

extern const column_info column_table[COLUMN_COUNT];
extern const metric_info metric_table[METRIC_COUNT];

/* The columns of the three default metrics are always written, and the others when asked for. */
bool column_is_written(column_id column, metric_set metrics);

#endif
