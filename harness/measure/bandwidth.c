#include "measure/bandwidth.h"

#include "common/buffer.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { SAMPLE_ROWS = 1000, BLOCK_ROWS = 256, KEPT_DISTANCES = 1 << 19 };

typedef struct {
    double *kept, bound;
    size_t count;
} nearest_list;

/* Leaves the `keep` smallest distances, and their largest as the bound. */
static void prune(nearest_list *list, size_t keep)
{
    list->bound = gsl_stats_select(list->kept, 1, list->count, keep - 1);
    list->count = keep;
}

/* The sum, over the sample, of the distance to the row that is nearest but for `keep - 1` others. */
static double sum_of_distances(const kernel_choice *kernel, const rfb_rows *rows, rfb_view sample, size_t keep)
{
    size_t queries = sample.rows, dim = sample.cols;
    g_autofree double *storage = g_new(double, queries * 2 * keep);
    g_autofree nearest_list *lists = g_new(nearest_list, queries);
    for (size_t i = 0; i < queries; i++)
        lists[i] = (nearest_list){storage + i * 2 * keep, INFINITY, 0};

    rfb_matrix block = buffer_matrix(MIN(rows->raw.rows, BLOCK_ROWS), dim, RFB_FLOAT64);
    rfb_matrix distances = buffer_matrix(queries, BLOCK_ROWS, RFB_FLOAT64);
    void *scratch = buffer_new(rfb_kernel_scratch_bytes(queries, BLOCK_ROWS, dim));
    for (size_t first = 0; first < rows->raw.rows; first += BLOCK_ROWS) {
        block.rows = distances.cols = MIN(BLOCK_ROWS, rows->raw.rows - first);
        rfb_rows_read(rows, first, block);
        rfb_kernel_distances(kernel->type, sample, rfb_as_view(block), distances, scratch);
        for (size_t i = 0; i < queries; i++)
            for (size_t j = 0; j < distances.cols; j++) {
                if (lists[i].count >= keep && rfb_matrix_row(distances, i)[j] >= lists[i].bound)
                    continue;
                lists[i].kept[lists[i].count++] = rfb_matrix_row(distances, i)[j];
                if (lists[i].count == 2 * keep)
                    prune(&lists[i], keep);
            }
    }
    buffer_free(block.data);
    buffer_free(distances.data);
    buffer_free(scratch);

    double sum = 0;
    for (size_t i = 0; i < queries; i++) {
        prune(&lists[i], keep);
        sum += lists[i].bound;
    }
    return sum;
}

static double mean_neighbour_distance(const kernel_choice *kernel, const rfb_rows *rows, rfb_view sample)
{
    /* Each sampled row also finds itself. A far neighbour needs long lists, so fewer rows search at a time. */
    size_t keep = kernel->neighbour + 1, group = MAX(KEPT_DISTANCES / (2 * keep), 1);
    double sum = 0;
    for (size_t first = 0; first < sample.rows; first += group) {
        rfb_view queries = rfb_view_block(sample, first, 0, MIN(group, sample.rows - first), sample.cols);
        sum += sum_of_distances(kernel, rows, queries, keep);
    }
    return sum / (double)sample.rows;
}

double bandwidth_resolve(const kernel_choice *kernel, const rfb_rows *rows, double *neighbour_distance)
{
    if (kernel->rule == SIGMA_NEIGHBOUR && *neighbour_distance > 0)
        return *neighbour_distance * kernel->sigma_factor;
    if (kernel->rule == SIGMA_GIVEN)
        return kernel->sigma * kernel->sigma_factor;

    rfb_matrix sample = buffer_matrix(MIN(rows->raw.rows, SAMPLE_ROWS), rows->raw.cols, RFB_FLOAT64);
    rfb_rows_read(rows, 0, sample);
    double sigma = kernel->rule == SIGMA_MEDIAN ? rfb_kernel_median_distance(kernel->type, rfb_as_view(sample))
                                                : mean_neighbour_distance(kernel, rows, rfb_as_view(sample));
    buffer_free(sample.data);
    if (kernel->rule == SIGMA_NEIGHBOUR)
        *neighbour_distance = sigma;
    return sigma * kernel->sigma_factor;
}
