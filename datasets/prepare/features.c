#include "common/buffer.h"
#include "datasets/prepare/prepare.h"

#include <math.h>
#include <rffbench/pieces.h>
#include <string.h>

/* ---- One row ---- */

/* `count` features: neighbouring numbers, or the levels of one text field. */
typedef struct {
    size_t from, count;
    size_t *ranks;
} plan_step;

struct row_plan {
    size_t count;
    plan_step steps[];
};

row_plan *row_plan_new(const column_layout *layout, column_source *sources)
{
    row_plan *plan = g_malloc(sizeof *plan + layout->count * sizeof(plan_step));
    plan->count = 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (!layout_is_feature(layout, i))
            continue;
        plan_step step = {sources ? sources[i].position : i, layout_column_dim(&layout->columns[i]),
                          sources ? g_steal_pointer(&sources[i].ranks) : NULL};
        plan_step *last = plan->count ? &plan->steps[plan->count - 1] : NULL;
        if (last && !last->ranks && !step.ranks && last->from + last->count == step.from)
            last->count++;
        else
            plan->steps[plan->count++] = step;
    }
    return plan;
}

static void copy_numbers(const plan_step *step, raw_row row, double *restrict features)
{
    size_t present = step->from < row.width ? MIN(step->count, row.width - step->from) : 0;
    if (row.is_bytes) {
        const uint8_t *restrict bytes = (const uint8_t *)row.fields + step->from;
        for (size_t i = 0; i < present; i++)
            features[i] = bytes[i];
    } else {
        /* Adding zero turns -0 into 0, which a sparse format cannot tell apart. */
        for (size_t i = 0; i < present; i++)
            features[i] = ((const double *)row.fields)[step->from + i] + 0.0;
    }
    if (present < step->count)
        memset(features + present, 0, (step->count - present) * sizeof *features);
}

static void copy_pairs(const plan_step *step, raw_row row, double *features)
{
    memset(features, 0, step->count * sizeof *features);
    const raw_pair *pairs = row.fields;
    for (size_t i = 0; i < row.width && pairs[i].at < step->from + step->count; i++)
        if (pairs[i].at >= step->from)
            features[pairs[i].at - step->from] = pairs[i].value + 0.0;
}

static void code_level(const plan_step *step, double code, double *features)
{
    for (size_t i = 0; i < step->count; i++)
        features[i] = isnan(code) ? NAN : 0;
    if (!isnan(code) && step->ranks[(size_t)code] != NO_COLUMN)
        features[step->ranks[(size_t)code]] = 1;
}

void row_plan_apply(const row_plan *plan, raw_row row, double *features)
{
    for (const plan_step *step = plan->steps; step < plan->steps + plan->count; features += step++->count) {
        if (step->ranks)
            code_level(step, raw_row_get(row, step->from), features);
        else if (row.is_pairs)
            copy_pairs(step, row, features);
        else
            copy_numbers(step, row, features);
    }
}

void row_plan_free(row_plan *plan)
{
    for (size_t i = 0; plan && i < plan->count; i++)
        g_free(plan->steps[i].ranks);
    g_free(plan);
}

/* ---- Chosen rows into one array ---- */

enum { ROWS_AHEAD = 8, BYTES_WORTH_SAVING = 64 << 20 };

static const uint32_t UNUSED = UINT32_MAX;

static inline void prefetch(const void *start, size_t bytes)
{
    __builtin_prefetch(start);
    __builtin_prefetch((const char *)start + bytes / 2);
    __builtin_prefetch((const char *)start + bytes - 1);
}

typedef struct {
    const row_table *table;
    const row_plan *plan;
    const size_t *rows;
    size_t count, dim;
    double *x;
} gathering;

static void gather_piece(void *context, size_t piece)
{
    const gathering *job = context;
    const row_table *table = job->table;
    size_t first = piece * rows_per_piece(job->dim), end = MIN(first + rows_per_piece(job->dim), job->count);
    for (size_t i = first; i < end; i++) {
        if (job->rows && i + ROWS_AHEAD < end) {
            raw_row later = row_table_get(table, job->rows[i + ROWS_AHEAD]);
            prefetch(later.fields, raw_row_size(later));
        }
        row_plan_apply(job->plan, row_table_get(table, job->rows ? job->rows[i] : i), job->x + i * job->dim);
    }
}

double *gather_rows(const row_table *table, const row_plan *plan, const size_t *rows, size_t count, size_t dim)
{
    gathering job = {table, plan, rows, count, dim, buffer_try_new(count * dim * sizeof(double))};
    if (job.x)
        rfb_run_pieces(count / rows_per_piece(dim) + 1, gather_piece, &job);
    return job.x;
}

/* Moves each row i to places[i], one cycle of the permutation at a time. */
static void move_rows(double *x, uint32_t *places, size_t count, size_t dim)
{
    for (size_t i = 0; i < count; i++) {
        double *restrict held = x + i * dim;
        for (size_t to = places[i], next = 0; to != i && to != UNUSED; to = next) {
            next = places[to];
            places[to] = UNUSED;
            prefetch(x + next * dim, dim * sizeof *x);
            __builtin_prefetch(places + next);
            double *restrict other = x + to * dim;
            for (size_t j = 0; j < dim; j++) {
                double value = other[j];
                other[j] = held[j];
                held[j] = value;
            }
        }
    }
}

/* Copies in the source's order, so that each block can go as soon as it is passed, and then shuffles in place. */
double *gather_last_rows(row_table *table, const row_plan *plan, const size_t *rows, size_t count, size_t dim)
{
    if (MIN(table->bytes, count * dim * sizeof(double)) <= BYTES_WORTH_SAVING)
        return gather_rows(table, plan, rows, count, dim);
    g_autofree uint32_t *places = g_new(uint32_t, table->rows);
    memset(places, 0xff, table->rows * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[rows[i]] = (uint32_t)i;
    double *x = buffer_try_new(count * dim * sizeof *x);
    for (size_t row = 0, at = 0; x && at < count; row++) {
        row_table_release(table, row);
        if (places[row] == UNUSED)
            continue;
        row_plan_apply(plan, row_table_get(table, row), x + at * dim);
        places[at++] = places[row];
    }
    if (x)
        move_rows(x, places, count, dim);
    return x;
}
