#include "methods/adaptive/batch.h"

#include "steps/fourier.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* The diagonal is given the share of the error that it has among this many rows, however small the batch. */
static const double NOMINAL_ROWS = 1000;
/* A row counts less once its squared error, or its squared distance from the mean, is this many times the median. */
static const double ERROR_CAP = 2;
static const double DISTANCE_CAP = 1;

rfb_matrix float_matrix(rfb_context *context, size_t rows, size_t cols)
{
    return rfb_matrix_of(rfb_scratch(context, rows * cols, sizeof(float)), rows, cols, RFB_FLOAT32);
}

size_t batch_bytes(size_t rows, size_t count, size_t dim)
{
    return rows * (3 * dim + 5 * count + rows + 4) * sizeof(float) + rfb_kernel_scratch_bytes(rows, rows, dim);
}

bool batch_new(const rfb_kernel *kernel, rfb_context *context, rfb_matrix frequencies, rfb_matrix amplitudes,
               size_t rows, batch *work)
{
    size_t dim = frequencies.rows, count = frequencies.cols;
    double unit = ldexp(1, ilogb(kernel->sigma));
    *work = (batch){
        .unit = unit,
        .kernel = {kernel->type, kernel->sigma / unit, kernel->settings, kernel->tables},
        .frequencies = frequencies,
        .amplitudes = amplitudes,
        .rows = rfb_scratch_matrix(context, rows, dim),
        .x = float_matrix(context, rows, dim),
        .angles = float_matrix(context, rows, count),
        .features = float_matrix(context, rows, 2 * count),
        .errors = float_matrix(context, rows, rows),
        .pulls = float_matrix(context, rows, 2 * count),
        .sizes = rfb_scratch(context, rows, sizeof(double)),
        .sorted = rfb_scratch(context, rows, sizeof(double)),
        .scratch = rfb_scratch(context, rfb_kernel_scratch_bytes(rows, rows, dim), 1),
    };
    return work->rows.data && work->x.data && work->angles.data && work->features.data && work->errors.data &&
           work->pulls.data && work->sizes && work->sorted && work->scratch;
}

void batch_load(const batch *work)
{
    rfb_copy_scaled(rfb_as_view(work->rows), 1 / work->unit, work->x);
    rfb_gemm(1, rfb_as_view(work->x), RFB_PLAIN, rfb_as_view(work->frequencies), RFB_PLAIN, 0, work->angles);
    fourier_columns columns = {.form = RFB_FORM_PAIRED, .amplitudes = work->amplitudes.data};
    fourier_features(columns, 0, rfb_as_view(work->angles), NULL, work->features);
}

static double squared_norm(rfb_matrix matrix, size_t row)
{
    return cblas_sdot((int)matrix.cols, float_row(matrix, row), 1, float_row(matrix, row), 1);
}

double batch_errors(const batch *work)
{
    size_t rows = work->x.rows;
    rfb_kernel_matrix(&work->kernel, rfb_as_view(work->x), rfb_as_view(work->x), work->errors, work->scratch);
    rfb_syrk(1, rfb_as_view(work->features), RFB_PLAIN, -1, work->errors);

    double sum = 0, diagonal_share = (double)(rows - 1) / NOMINAL_ROWS;
    for (size_t i = 0; i < rows; i++) {
        float *row = float_row(work->errors, i);
        for (size_t j = 0; j < i; j++) {
            float_row(work->errors, j)[i] = row[j];
            sum += 2 * row[j] * row[j];
        }
        sum += diagonal_share * row[i] * row[i];
        row[i] *= (float)diagonal_share;
    }
    return sum;
}

/* Sets each row's size to 1, or to less by as much as its squared norm is over `cap` times the median. */
static void cap_rows(const batch *work, rfb_matrix rows, double cap)
{
    for (size_t i = 0; i < rows.rows; i++)
        work->sorted[i] = work->sizes[i] = fmin(squared_norm(rows, i), HUGE_VAL); /* no NaN to sort */
    double limit = cap * gsl_stats_median(work->sorted, 1, rows.rows);
    for (size_t i = 0; i < rows.rows; i++)
        work->sizes[i] = work->sizes[i] > limit ? limit / work->sizes[i] : 1;
}

/* One row's part of the gradient: by its angles, times `size`, and added to that by the weights. The features carry
 * their amplitudes, which neither gradient should. */
static void differentiate(const batch *work, size_t row, float size, float *restrict by_weights)
{
    const float *features = float_row(work->features, row), *pulls = float_row(work->pulls, row);
    const float *amplitudes = work->amplitudes.data;
    float *by_angles = float_row(work->angles, row);
    for (size_t j = 0; j < work->angles.cols; j++) {
        float scale = 1 / (amplitudes[j] * amplitudes[j]);
        float cosine = scale * features[2 * j], sine = scale * features[2 * j + 1];
        by_angles[j] = size * (cosine * pulls[2 * j + 1] - sine * pulls[2 * j]);
        by_weights[j] += cosine * pulls[2 * j] + sine * pulls[2 * j + 1];
    }
}

void batch_gradient(const batch *work, float *by_weights)
{
    size_t rows = work->x.rows;
    cap_rows(work, work->errors, ERROR_CAP);
    for (size_t i = 0; i < rows; i++)
        work->sizes[i] = sqrt(work->sizes[i]);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < rows; j++)
            float_row(work->errors, i)[j] *= (float)(work->sizes[i] < work->sizes[j] ? work->sizes[i] : work->sizes[j]);
    rfb_gemm(1, rfb_as_view(work->errors), RFB_PLAIN, rfb_as_view(work->features), RFB_PLAIN, 0, work->pulls);

    cap_rows(work, work->x, DISTANCE_CAP);
    memset(by_weights, 0, work->angles.cols * sizeof *by_weights);
    for (size_t i = 0; i < rows; i++)
        differentiate(work, i, (float)work->sizes[i], by_weights);
}
