/* The median heuristic for sigma. */
#include <rffbench/kernel.h>

#include "core/arena.h"
#include "numerics/sizes.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { BLOCK_ROWS = 64, PILOT = 4096, PILOT_MARGIN = 160 /* five deviations of the median's rank in the pilot */ };

/* Collects the lower triangle's positive distances, and returns their number. */
static size_t collect(const rfb_kernel_type *type, rfb_view x, double *room, void *scratch, double *distances)
{
    size_t count = 0;
    for (size_t first = 0; first < x.rows; first += BLOCK_ROWS) {
        size_t rows = min_size(BLOCK_ROWS, x.rows - first), later = x.rows - first;
        rfb_kernel_distances(type, rfb_view_block(x, first, 0, later, x.cols),
                             rfb_view_block(x, first, 0, rows, x.cols), rfb_matrix_of(room, later, rows, RFB_FLOAT64),
                             scratch);
        for (size_t i = 0; i < later; i++)
            for (size_t j = 0; j < min_size(i, rows); j++) {
                distances[count] = room[i * rows + j];
                count += distances[count] > 0;
            }
    }
    return count;
}

/* Selection mispredicts a branch for each value, so a pilot sample first brackets the median. `pilot` is room. */
static double median_of(double *values, size_t count, double *pilot)
{
    if (count < 4 * PILOT)
        return count ? gsl_stats_median(values, 1, count) : 0;
    for (size_t i = 0; i < PILOT; i++)
        pilot[i] = values[i * count / PILOT];
    double low = gsl_stats_select(pilot, 1, PILOT, PILOT / 2 - PILOT_MARGIN);
    double high = gsl_stats_select(pilot, 1, PILOT, PILOT / 2 + PILOT_MARGIN);
    size_t below = 0, above = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        below += values[i] < low;
        above += values[i] > high;
    }
    if (max_size(below, above) > (count - 1) / 2)
        return gsl_stats_median(values, 1, count);
    for (size_t i = 0; i < count; i++) {
        double value = values[kept] = values[i];
        kept += (value >= low) & (value <= high);
    }
    double lower = gsl_stats_select(values, 1, kept, (count - 1) / 2 - below);
    return (lower + gsl_stats_select(values, 1, kept, count / 2 - below)) / 2;
}

double rfb_kernel_median_distance(const rfb_kernel_type *type, rfb_view x)
{
    memory_arena memory = {0};
    double *distances = arena_take(&memory, x.rows, x.rows / 2 + 1, sizeof *distances);
    double *room = arena_take(&memory, 1, max_size(x.rows * BLOCK_ROWS, PILOT), sizeof *room);
    void *scratch = arena_take(&memory, 1, rfb_kernel_scratch_bytes(x.rows, BLOCK_ROWS, x.cols), 1);
    double median =
        distances && room && scratch ? median_of(distances, collect(type, x, room, scratch, distances), room) : NAN;
    arena_release(&memory);
    return median;
}
