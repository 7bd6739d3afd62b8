/* The batches of training rows on which the adaptive variant measures its kernel error. */
#include "methods/adaptive/adaptive.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <sys/param.h>

/* A row's chance is its squared distance from the mean over the median one, kept between 1 and this. */
static const double LARGEST_CHANCE = 8;
/* The other row's share of a blend is BLEND over the cube root of the number of rows, and at most LARGEST_BLEND. */
static const double BLEND = 3;
static const double LARGEST_BLEND = 0.6;

size_t row_picker_bytes(const rfb_problem *problem)
{
    return (4 * MIN(problem->train.raw.rows, MOST_SAMPLED) + problem->dim) * sizeof(double);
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
        sorted[i] = squares[i] = fmin(cblas_ddot((int)row.cols, row.data, 1, row.data, 1), HUGE_VAL); /* no NaN */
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
