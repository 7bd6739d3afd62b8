/* The training rows as a descent uses them: in random order, centred, and with some held back to judge the result. */
#include "methods/descent/descent.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_HELD = 384, MEAN_ROWS = 1024, REACH_ROWS = 63 };

/* A row is wild if it is further from the centre than this many times both sigma and the median distance. */
static const double WILD_FACTOR = 32;

size_t row_sample_bytes(const rfb_problem *problem)
{
    return (problem->train.raw.rows + 2 * problem->dim) * sizeof(double);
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
    size_t fitted = MIN(total - held, MOST_SAMPLED - MOST_HELD), averaged = MIN(fitted, MEAN_ROWS);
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
