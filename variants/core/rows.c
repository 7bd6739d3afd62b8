/* Rows as a variant sees them: centred, and divided by the column sigmas. */
#include "numerics/loops.h"
#include "numerics/sizes.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <rffbench/variant.h>
#include <string.h>

void rfb_rows_read(const rfb_rows *rows, size_t first, rfb_matrix out)
{
    rfb_view raw = rfb_view_block(rows->raw, first, 0, out.rows, out.cols);
    loops_for(out.precision)->standardise(raw, rows->centre, rows->column_sigmas, out);
}

void rfb_rows_gather(const rfb_rows *rows, const size_t *indices, rfb_matrix out)
{
    for (size_t i = 0; i < out.rows; i++)
        rfb_rows_read(rows, indices[i], rfb_matrix_block(out, i, 0, 1, out.cols));
}

/* Rounding grows with the distance from the centre, so the centre must lie among the rows. One wild row can carry their
 * mean far away, so the mean is checked against a sample of this many. */
enum { SAMPLED_ROWS = 63 };

typedef struct {
    rfb_view rows;
    size_t indices[SAMPLED_ROWS], count;
} row_choice;

/* At random, since wild rows may come at a regular step. */
static row_choice choose_rows(rfb_view rows)
{
    row_choice sample = {rows, .count = min_size(rows.rows, SAMPLED_ROWS)};
    rfb_rng rng = rfb_rng_stream(0, 0, "centre", "rows");
    for (size_t i = 0; i < sample.count; i++)
        sample.indices[i] = sample.count == rows.rows ? i : rfb_rng_below(&rng, rows.rows);
    return sample;
}

static double column_median(const row_choice *sample, size_t column)
{
    double values[SAMPLED_ROWS];
    for (size_t i = 0; i < sample->count; i++)
        values[i] = rfb_get(sample->rows, sample->indices[i], column);
    return gsl_stats_median(values, 1, sample->count);
}

/* Whether the point is as near to the columns' medians as half of the rows are. */
static bool is_among(const row_choice *sample, const double *column_sigmas, const double *point)
{
    double own = 0, distances[SAMPLED_ROWS] = {0};
    for (size_t j = 0; j < sample->rows.cols; j++) {
        double median = column_median(sample, j), unit = column_sigmas ? column_sigmas[j] : 1;
        own += pow((point[j] - median) / unit, 2);
        for (size_t i = 0; i < sample->count; i++)
            distances[i] += pow((rfb_get(sample->rows, sample->indices[i], j) - median) / unit, 2);
    }
    return isfinite(own) && own <= gsl_stats_median(distances, 1, sample->count);
}

void rfb_find_centre(rfb_view rows, const double *column_sigmas, double *centre)
{
    memset(centre, 0, rows.cols * sizeof *centre);
    if (!rows.rows)
        return;
    for (size_t i = 0; i < rows.rows; i++)
        rfb_add_scaled(rfb_view_block(rows, i, 0, 1, rows.cols), 1, rfb_matrix_of(centre, 1, rows.cols, RFB_FLOAT64));
    for (size_t j = 0; j < rows.cols; j++)
        centre[j] /= (double)rows.rows;

    row_choice sample = choose_rows(rows);
    if (!is_among(&sample, column_sigmas, centre))
        for (size_t j = 0; j < rows.cols; j++)
            centre[j] = column_median(&sample, j);
}
