#include "datasets/prepare/gather.h"

#include <rffbench/pieces.h>
#include <string.h>

enum { ROWS_AHEAD = 8, BYTES_WORTH_SAVING = 64 << 20 };

static const uint32_t UNUSED = UINT32_MAX;

void sort_rows(size_t *rows, size_t count, size_t bound)
{
    g_autofree bool *chosen = g_new0(bool, bound);
    for (size_t i = 0; i < count; i++)
        chosen[rows[i]] = true;
    for (size_t row = 0, at = 0; at < count; row++) {
        rows[at] = row;
        at += chosen[row];
    }
}

static inline void prefetch(const void *start, size_t bytes)
{
    __builtin_prefetch(start);
    __builtin_prefetch((const char *)start + bytes / 2);
    __builtin_prefetch((const char *)start + bytes - 1);
}

typedef struct {
    const source_part *part;
    const size_t *rows;
    size_t count, dim;
    double *x;
} gathering;

static void gather_piece(void *context, size_t piece)
{
    const gathering *job = context;
    const row_table *table = &job->part->table;
    size_t first = piece * rows_a_piece(job->dim), end = MIN(first + rows_a_piece(job->dim), job->count);
    for (size_t i = first; i < end; i++) {
        if (job->rows && i + ROWS_AHEAD < end) {
            raw_row later = row_table_get(table, job->rows[i + ROWS_AHEAD]);
            prefetch(later.cells, raw_row_size(later));
        }
        row_plan_apply(job->part->plan, row_table_get(table, job->rows ? job->rows[i] : i), job->x + i * job->dim);
    }
}

double *gather_rows(const source_part *part, const size_t *rows, size_t count, size_t dim)
{
    gathering job = {part, rows, count, dim, large_alloc(count * dim * sizeof(double))};
    if (job.x)
        rfb_run_pieces(count / rows_a_piece(dim) + 1, gather_piece, &job);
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
static double *gather_in_order(source_part *part, const size_t *rows, size_t count, size_t dim)
{
    row_table *table = &part->table;
    g_autofree uint32_t *places = g_new(uint32_t, table->rows);
    memset(places, 0xff, table->rows * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[rows[i]] = (uint32_t)i;
    double *x = large_alloc(count * dim * sizeof *x);
    for (size_t row = 0, at = 0; x && at < count; row++) {
        row_table_release(table, row);
        if (places[row] == UNUSED)
            continue;
        row_plan_apply(part->plan, row_table_get(table, row), x + at * dim);
        places[at++] = places[row];
    }
    if (x)
        move_rows(x, places, count, dim);
    return x;
}

double *gather_last_rows(source_part *part, const size_t *rows, size_t count, size_t dim)
{
    bool saves_memory = MIN(part->table.bytes, count * dim * sizeof(double)) > BYTES_WORTH_SAVING;
    double *x = saves_memory ? gather_in_order(part, rows, count, dim) : gather_rows(part, rows, count, dim);
    row_table_release(&part->table, part->table.rows);
    return x;
}
