/* Rules that choose a kernel's sigma from the training rows: the median distance, and the distance to a neighbour. */
#include "core/map_private.h"
#include "numerics/sizes.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/pieces.h>

enum { SAMPLE_ROWS = 1000 };
enum { BLOCK_ROWS = 64, PILOT = 4096, PILOT_MARGIN = 160 /* five deviations of the median's rank in the pilot */ };

/* The distances between all pairs of rows. A fixed number of pieces bounds the memory that lent threads take. */
enum { PIECES = 4 };
typedef struct {
    const rfb_kernel_type *type;
    rfb_view x;
    double *distances, *room[PIECES];
    void *scratch[PIECES];
} all_pairs;

/* The number of pairs whose earlier row is one of the first `first`. */
static size_t pairs_before(size_t first, size_t rows)
{
    return first * rows - first * (first + 1) / 2;
}

/* The pieces take turns at the blocks, since the earlier ones have more pairs. */
static void measure_pairs(void *context, size_t piece)
{
    const all_pairs *job = context;
    rfb_view x = job->x;
    for (size_t first = piece * BLOCK_ROWS; first < x.rows; first += (size_t)PIECES * BLOCK_ROWS) {
        size_t rows = min_size(BLOCK_ROWS, x.rows - first), later = x.rows - first;
        double *room = job->room[piece], *next = job->distances + pairs_before(first, x.rows);
        rfb_kernel_distances(job->type, rfb_view_block(x, first, 0, later, x.cols),
                             rfb_view_block(x, first, 0, rows, x.cols), rfb_matrix_of(room, later, rows, RFB_FLOAT64),
                             job->scratch[piece]);
        for (size_t i = 0; i < later; i++)
            for (size_t j = 0; j < min_size(i, rows); j++)
                *next++ = room[i * rows + j];
    }
}

/* Moves the positive values to the front, and returns their number. */
static size_t keep_positive(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[kept] = values[i];
        kept += value > 0;
    }
    return kept;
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
    AUTO_RELEASE memory_arena memory = {0};
    all_pairs job = {type, x, arena_take(&memory, x.rows, x.rows / 2 + 1, sizeof(double))};
    for (size_t i = 0; i < PIECES; i++) {
        job.room[i] = arena_take(&memory, 1, max_size(x.rows * BLOCK_ROWS, PILOT), sizeof(double));
        job.scratch[i] = arena_take(&memory, 1, rfb_kernel_scratch_bytes(x.rows, BLOCK_ROWS, x.cols), 1);
        if (!job.distances || !job.room[i] || !job.scratch[i])
            return NAN;
    }
    rfb_run_pieces(PIECES, measure_pairs, &job);
    return median_of(job.distances, keep_positive(job.distances, pairs_before(x.rows, x.rows)), job.room[0]);
}

/* The first rows, or those that `order` names first. The data is NULL if memory runs out. */
static rfb_view take_sample(const rfb_rows *rows, const size_t *order, memory_arena *memory)
{
    rfb_matrix sample = arena_matrix(memory, min_size(rows->raw.rows, SAMPLE_ROWS), rows->raw.cols, RFB_FLOAT64);
    if (sample.data && order)
        rfb_rows_gather(rows, order, sample);
    else if (sample.data && sample.rows)
        rfb_rows_read(rows, 0, sample);
    return rfb_as_view(sample);
}

static double median_of_sample(const rfb_kernel_type *type, const rfb_rows *rows, const size_t *order)
{
    AUTO_RELEASE memory_arena memory = {0};
    rfb_view sample = take_sample(rows, order, &memory);
    return sample.data ? rfb_kernel_median_distance(type, sample) : NAN;
}

double rfb_bandwidth_median(const rfb_kernel_type *type, const rfb_rows *rows)
{
    return median_of_sample(type, rows, NULL);
}

double bandwidth_median_of_unshuffled(const rfb_kernel_type *type, rfb_view rows)
{
    AUTO_RELEASE memory_arena memory = {0};
    size_t *order = arena_take(&memory, 1, rows.rows, sizeof *order);
    if (!order)
        return NAN;
    for (size_t i = 0; i < rows.rows; i++)
        order[i] = i;
    rfb_rng rng = rfb_rng_stream(0, 0, "median", "rows");
    rfb_rng_shuffle(&rng, order, rows.rows, min_size(rows.rows, SAMPLE_ROWS));
    return median_of_sample(type, &(rfb_rows){rows}, order);
}

enum { SEARCHED_ROWS = 256, KEPT_DISTANCES = 1 << 19 };

/* Candidates for one row's `keep` smallest distances, with room for twice as many. */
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

static void offer(nearest_list *list, size_t keep, const double *distances, size_t count)
{
    for (size_t j = 0; j < count; j++) {
        if (list->count >= keep && distances[j] >= list->bound)
            continue;
        list->kept[list->count++] = distances[j];
        if (list->count == 2 * keep)
            prune(list, keep);
    }
}

/* The sum, over the queries, of the `keep`-th smallest distance to a row. */
static double sum_of_distances(const rfb_kernel_type *type, const rfb_rows *rows, rfb_view queries, size_t keep)
{
    AUTO_RELEASE memory_arena memory = {0};
    rfb_matrix kept = arena_matrix(&memory, queries.rows, 2 * keep, RFB_FLOAT64);
    nearest_list *lists = arena_take(&memory, 1, queries.rows, sizeof *lists);
    rfb_matrix block = arena_matrix(&memory, min_size(rows->raw.rows, SEARCHED_ROWS), queries.cols, RFB_FLOAT64);
    /* The spare cache line keeps these rows out of each other's cache sets. */
    rfb_matrix distances =
        arena_matrix(&memory, queries.rows, SEARCHED_ROWS + CACHE_LINE / sizeof(double), RFB_FLOAT64);
    void *scratch = arena_take(&memory, 1, rfb_kernel_scratch_bytes(queries.rows, SEARCHED_ROWS, queries.cols), 1);
    if (!kept.data || !lists || !block.data || !distances.data || !scratch)
        return NAN;

    for (size_t i = 0; i < queries.rows; i++)
        lists[i] = (nearest_list){rfb_matrix_row(kept, i), INFINITY, 0};
    for (size_t first = 0; first < rows->raw.rows; first += SEARCHED_ROWS) {
        block.rows = distances.cols = min_size(SEARCHED_ROWS, rows->raw.rows - first);
        rfb_rows_read(rows, first, block);
        rfb_kernel_distances(type, queries, rfb_as_view(block), distances, scratch);
        for (size_t i = 0; i < queries.rows; i++)
            offer(&lists[i], keep, rfb_matrix_row(distances, i), distances.cols);
    }
    double sum = 0;
    for (size_t i = 0; i < queries.rows; i++) {
        prune(&lists[i], keep);
        sum += lists[i].bound;
    }
    return sum;
}

double rfb_bandwidth_neighbour(const rfb_kernel_type *type, const rfb_rows *rows, size_t neighbour)
{
    if (neighbour >= rows->raw.rows)
        return NAN;
    AUTO_RELEASE memory_arena memory = {0};
    rfb_view sample = take_sample(rows, NULL, &memory);
    /* Each sampled row also finds itself. A far neighbour needs long lists, so fewer rows search at a time. */
    size_t keep = neighbour + 1, group = max_size(KEPT_DISTANCES / (2 * keep), 1);
    double sum = sample.data ? 0 : NAN;
    for (size_t first = 0; sample.data && first < sample.rows; first += group) {
        rfb_view queries = rfb_view_block(sample, first, 0, min_size(group, sample.rows - first), sample.cols);
        sum += sum_of_distances(type, rows, queries, keep);
    }
    return sum / (double)sample.rows;
}
