#include "metrics/metric_id.h"

const metric_info metric_table[METRIC_COUNT] = {
    [METRIC_KERNEL_MSE] = {"kernel_mse", "Mean squared kernel error over all pairs of evaluation points"},
    [METRIC_UNIFORM_ERROR] = {"uniform_error", "Largest absolute kernel error over those pairs"},
    [METRIC_RIDGE_TEST_ERROR] = {"ridge_test_error", "RMSE or error rate of ridge, tuned on validation rows"},
    [METRIC_THEORY] = {"theory", "Expected kernel MSE and a bound on the uniform error, where formulas exist"},
    [METRIC_FROBENIUS_ERROR] = {"frobenius_error", "Relative error of the kernel matrix in the Frobenius norm"},
    [METRIC_SPECTRAL_ERROR] = {"spectral_error", "Relative error of the kernel matrix in the spectral norm"},
    [METRIC_SPECTRAL_DELTA] = {"spectral_delta", "Spectral approximation of K + n lambda I; effective dimension"},
    [METRIC_EXACT_RIDGE] = {"exact_ridge", "Test error of exact kernel ridge, and the gap to its predictions"},
    [METRIC_RISK] = {"risk", "Fixed-design risk, where a generator knows the true function"},
    [METRIC_MMD] = {"mmd", "Squared maximum mean discrepancy between two classes, exact and approximate"},
    [METRIC_PROFILE] = {"profile", "Bias and variance over seeds against distance, in profile.csv"},
    [METRIC_TIMING] = {"timing", "Time and memory of each row, measured alone"},
};

const column_info column_table[COLUMN_COUNT] = {
    [COLUMN_KERNEL_MSE] = {"kernel_mse", "Kernel MSE", METRIC_KERNEL_MSE, KIND_ERROR},
    [COLUMN_UNIFORM_ERROR] = {"uniform_error", "Uniform error", METRIC_UNIFORM_ERROR, KIND_ERROR},
    [COLUMN_RIDGE_TEST_ERROR] = {"ridge_test_error", "Ridge test error", METRIC_RIDGE_TEST_ERROR, KIND_ERROR},
    [COLUMN_RIDGE_LAMBDA] = {"ridge_lambda", "Chosen lambda", METRIC_RIDGE_TEST_ERROR, KIND_DETAIL},
    [COLUMN_RIDGE_VALIDATION_MSE] = {"ridge_validation_mse", "Validation MSE", METRIC_RIDGE_TEST_ERROR, KIND_DETAIL},
    [COLUMN_RIDGE_LAMBDA_AT_EDGE] = {"ridge_lambda_at_edge", "Lambda at edge", METRIC_RIDGE_TEST_ERROR, KIND_FLAG},
    [COLUMN_THEORY_MSE] = {"theory_mse", "Expected kernel MSE", METRIC_THEORY, KIND_REFERENCE},
    [COLUMN_THEORY_UNIFORM_BOUND] = {"theory_uniform_bound", "Uniform error bound", METRIC_THEORY, KIND_REFERENCE},
    [COLUMN_FROBENIUS_ERROR] = {"frobenius_error", "Relative Frobenius error", METRIC_FROBENIUS_ERROR, KIND_ERROR},
    [COLUMN_SPECTRAL_ERROR] = {"spectral_error", "Relative spectral error", METRIC_SPECTRAL_ERROR, KIND_ERROR},
    [COLUMN_DELTA1] = {"delta1", "Lower spectral delta", METRIC_SPECTRAL_DELTA, KIND_ERROR},
    [COLUMN_DELTA2] = {"delta2", "Upper spectral delta", METRIC_SPECTRAL_DELTA, KIND_ERROR},
    [COLUMN_EFFECTIVE_DIMENSION] = {"effective_dimension", "Effective dimension", METRIC_SPECTRAL_DELTA, KIND_DETAIL},
    [COLUMN_EXACT_TEST_ERROR] = {"exact_test_error", "Exact kernel test error", METRIC_EXACT_RIDGE, KIND_REFERENCE},
    [COLUMN_PREDICTION_GAP] = {"prediction_gap", "Largest prediction gap", METRIC_EXACT_RIDGE, KIND_ERROR},
    [COLUMN_RISK] = {"risk", "Risk", METRIC_RISK, KIND_ERROR},
    [COLUMN_MMD_EXACT] = {"mmd_exact", "Exact squared MMD", METRIC_MMD, KIND_REFERENCE},
    [COLUMN_MMD_APPROX] = {"mmd_approx", "Approximate squared MMD", METRIC_MMD, KIND_DETAIL},
    [COLUMN_MMD_ERROR] = {"mmd_error", "MMD error", METRIC_MMD, KIND_ERROR},
    [COLUMN_FIT_SECONDS] = {"fit_seconds", "Fit time (s)", METRIC_TIMING, KIND_COST},
    [COLUMN_TRANSFORM_NS_PER_ROW] = {"transform_ns_per_row", "Transform time (ns a row)", METRIC_TIMING, KIND_COST},
    [COLUMN_RIDGE_SECONDS] = {"ridge_seconds", "Ridge time (s)", METRIC_TIMING, KIND_COST},
    [COLUMN_MAP_BYTES] = {"map_bytes", "Map size (bytes)", METRIC_TIMING, KIND_COST},
    [COLUMN_RIDGE_VALIDATION_RMSE] = {"ridge_validation_rmse", "Validation RMSE", METRIC_RIDGE_TEST_ERROR, KIND_DETAIL},
    [COLUMN_EXACT_VALIDATION_RMSE] = {"exact_validation_rmse", "Exact validation RMSE", METRIC_EXACT_RIDGE,
                                      KIND_DETAIL},
    [COLUMN_KERNEL_RMS] = {"kernel_rms", "Size of K's entries", METRIC_KERNEL_MSE, KIND_PROBLEM},
    [COLUMN_KERNEL_OFF_DIAGONAL] = {"kernel_off_diagonal", "K's gap to diagonal", METRIC_KERNEL_MSE, KIND_PROBLEM},
    [COLUMN_KERNEL_VARIATION] = {"kernel_variation", "K's gap to constant", METRIC_KERNEL_MSE, KIND_PROBLEM},
};

bool column_is_written(column_id column, metric_set metrics)
{
    metric_id metric = column_table[column].metric;
    return metric <= METRIC_RIDGE_TEST_ERROR || metric_set_has(metrics, metric);
}
