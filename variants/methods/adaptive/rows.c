/* The training rows as the fit uses them: in random order, centred, and with some held back to judge the result. */
#include "methods/adaptive/adaptive.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_HELD = 384, MOST_FITTED = 16384, MEAN_ROWS = 1024, REACH_ROWS = 63 };

/* A row is wild if it is further from the centre than this many times both sigma and the median distance. */
static const double WILD_FACTOR = 32;
/* A row's chance is its squared distance from the mean over the median one, kept between 1 and this. */
static const double LARGEST_CHANCE = 8;
/* The other row's share of a blend is BLEND over the cube root of the number of rows, and at most LARGEST_BLEND. */
static const double BLEND = 3;
static const double LARGEST_BLEND = 0.6;

size_t row_sample_bytes(const rfb_problem *problem)
{
    size_t total = problem->train.raw.rows;
    return (total + 4 * MIN(total, MOST_FITTED) + 3 * problem->dim) * sizeof(double);
}

static double squared_length(rfb_matrix rows, size_t index)
{
    return cblas_ddot((int)rows.cols, rfb_matrix_row(rows, index), 1, rfb_matrix_row(rows, index), 1);
}

/* `row` is room for one row. */
static double median_length(const row_sample *rows, rfb_matrix row)
{
    double lengths[REACH_ROWS];
    size_t count = MIN(rows->fitted_count, REACH_ROWS);
    for (size_t i = 0; i < count; i++) {
        rfb_rows_read(rows->train, rows->fitted[i], row);
        lengths[i] = sqrt(squared_length(row, 0));
    }
    return gsl_stats_median(lengths, 1, count);
}

static void gather_tame(const row_sample *rows, const size_t *indices, rfb_matrix out)
{
    rfb_rows_gather(rows->train, indices, out);
    for (size_t i = 0; i < out.rows; i++)
        if (sqrt(squared_length(out, i)) > rows->reach)
            memset(rfb_matrix_row(out, i), 0, out.cols * sizeof(double));
}

bool row_sample_new(const rfb_problem *problem, rfb_context *context, row_sample *rows)
{
    size_t total = problem->train.raw.rows, held = MIN(total / 4, MOST_HELD);
    size_t fitted = MIN(total - held, MOST_FITTED), averaged = MIN(fitted, MEAN_ROWS);
    const size_t *order = rfb_sample_indices(context, total, held + fitted);
    double *mean = rfb_scratch(context, problem->dim, sizeof *mean);
    rfb_matrix row = rfb_scratch_matrix(context, 1, problem->dim);
    if (!order || !mean || !row.data)
        return false;

    *rows = (row_sample){&problem->train, order, order + held, held, fitted, mean};
    rows->reach = WILD_FACTOR * fmax(median_length(rows, row), problem->kernel->sigma);
    for (size_t i = 0; i < averaged; i++) {
        gather_tame(rows, rows->fitted + i, row);
        cblas_daxpy((int)row.cols, 1 / (double)averaged, row.data, 1, mean, 1);
    }
    return true;
}

void row_sample_gather(const row_sample *rows, const size_t *indices, rfb_matrix out)
{
    gather_tame(rows, indices, out);
    rfb_rows_read(&(rfb_rows){rfb_as_view(out), rows->mean}, 0, out);
}

bool row_picker_new(const row_sample *rows, rfb_context *context, size_t most, row_picker *picker)
{
    size_t count = MIN(rows->fitted_count, most);
    rfb_matrix row = rfb_scratch_matrix(context, 1, rows->train->raw.cols);
    *picker = (row_picker){rows, rfb_stream(context, "batches"), rfb_urn_new(context, count), row};
    double *squares = rfb_scratch(context, 2 * count, sizeof *squares);
    if (!picker->chances.sums || !row.data || !squares)
        return false;

    double *sorted = squares + count;
    for (size_t i = 0; i < count; i++) {
        row_sample_gather(rows, rows->fitted + i, row);
        sorted[i] = squares[i] = fmin(squared_length(row, 0), HUGE_VAL); /* no NaN */
    }
    double median = gsl_stats_median(sorted, 1, count);
    for (size_t i = 0; i < count; i++)
        rfb_urn_set(&picker->chances, i, fmin(fmax(squares[i] / median, 1), LARGEST_CHANCE));
    picker->typical_norm = sqrt(median);
    return true;
}

static void blend(row_picker *picker, rfb_matrix out)
{
    const row_sample *rows = picker->rows;
    double share = fmin(BLEND / cbrt((double)rows->fitted_count), LARGEST_BLEND), own = sqrt(1 - share * share / 2);
    for (size_t i = 0; i < out.rows; i++) {
        row_sample_gather(rows, rows->fitted + rfb_rng_below(&picker->rng, rows->fitted_count), picker->other);
        cblas_daxpby((int)out.cols, i % 2 ? share : -share, picker->other.data, 1, own, rfb_matrix_row(out, i), 1);
    }
}

void row_picker_draw(row_picker *picker, rfb_matrix out)
{
    size_t indices[LARGEST_BATCH] = {0};
    double chances[LARGEST_BATCH];
    for (size_t i = 0; i < out.rows; i++) {
        indices[i] = rfb_urn_draw(&picker->chances, &picker->rng);
        chances[i] = rfb_urn_weight(&picker->chances, indices[i]);
        rfb_urn_set(&picker->chances, indices[i], 0);
    }
    for (size_t i = 0; i < out.rows; i++) {
        rfb_urn_set(&picker->chances, indices[i], chances[i]);
        indices[i] = picker->rows->fitted[indices[i]];
    }
    row_sample_gather(picker->rows, indices, out);
    blend(picker, out);
}
