#include "methods/leverage/scores.h"
#include "steps/fourier.h"

size_t pool_sample_bytes(const rfb_problem *problem, size_t rows)
{
    return problem->train.raw.rows * sizeof(size_t) + rows * (problem->dim + 3 * POOL_RUN) * sizeof(double);
}

bool pool_sample_new(const rfb_problem *problem, rfb_context *context, size_t among, size_t rows, pool_sample *sample)
{
    *sample =
        (pool_sample){sample_indices(context, among, rows), rfb_scratch_matrix(context, rows, problem->dim),
                      rfb_scratch_matrix(context, rows, POOL_RUN), rfb_scratch_matrix(context, rows, 2 * POOL_RUN)};
    if (!sample->indices || !sample->rows.data || !sample->angles.data || !sample->features.data)
        return false;
    rfb_rows_gather(&problem->train, sample->indices, sample->rows);
    return true;
}

rfb_matrix pool_features(const pool_sample *sample, rfb_view pool, size_t first)
{
    size_t count = min_size(POOL_RUN, pool.rows - first), rows = sample->rows.rows;
    rfb_matrix angles = rfb_matrix_block(sample->angles, 0, 0, rows, count);
    rfb_matrix features = rfb_matrix_block(sample->features, 0, 0, rows, 2 * count);
    rfb_view run = rfb_view_block(pool, first, 0, count, pool.cols);
    rfb_gemm(1, rfb_as_view(sample->rows), RFB_PLAIN, run, RFB_TRANSPOSED, 0, angles);
    fourier_features((fourier_columns){.form = RFB_FORM_PAIRED}, 0, rfb_as_view(angles), NULL, features);
    return features;
}

void add_pair_squares(rfb_view columns, double *scores)
{
    for (size_t i = 0; i < columns.rows; i++) {
        const double *row = rfb_view_row(columns, i);
        for (size_t j = 0; j < columns.cols / 2; j++)
            scores[j] += row[2 * j] * row[2 * j] + row[2 * j + 1] * row[2 * j + 1];
    }
}
