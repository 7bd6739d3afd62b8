#include "metrics/pairs.h"

#include <math.h>

enum { TILE = 256 };

/* A NULL term means distances. */
static void visit_tiles(const rfb_kernel *kernel, const rfb_theory_term *term, rfb_rows source, pair_visitor *visit,
                        void *context)
{
    g_auto(owned_matrix) rows = rows_copy(source);
    size_t side = MIN(TILE, rows.rows);
    g_auto(owned_matrix) values = owned_matrix_new(side, side);
    g_autoptr(owned_buffer) scratch = buffer_new(rfb_theory_scratch_bytes(side, side, rows.cols));
    for (size_t i = 0; i < rows.rows; i += side) {
        rfb_view x = rfb_view_block(rfb_as_view(rows), i, 0, MIN(side, rows.rows - i), rows.cols);
        for (size_t j = i; j < rows.rows; j += side) {
            rfb_view y = rfb_view_block(rfb_as_view(rows), j, 0, MIN(side, rows.rows - j), rows.cols);
            rfb_matrix tile = rfb_matrix_block(values, 0, 0, x.rows, y.rows);
            if (term)
                rfb_theory_term_matrix(*term, kernel, x, y, tile, scratch);
            else
                rfb_kernel_distances(kernel->type, x, y, tile, scratch);
            visit(context, i, j, rfb_as_view(tile));
        }
    }
}

void pairs_visit_distances(const sweep_stage *stage, pair_visitor *visit, void *context)
{
    visit_tiles(stage->kernel, NULL, stage_kernel_rows(stage, stage->split->x_eval), visit, context);
}

double pairs_diameter(const sweep_stage *stage)
{
    pair_totals distances = {0};
    pairs_visit_distances(stage, pairs_add_up, &distances);
    return distances.largest;
}

pair_totals pairs_term(const measurement *given, const pair_terms *terms, rfb_theory_term term)
{
    bool centred = rfb_map_description(given->map)->traits & RFB_SHIFT_INVARIANT;
    struct cached_term *cached = (struct cached_term *)&terms->cached[centred][term];
    if (g_once_init_enter(&cached->ready)) {
        rfb_rows seen = stage_kernel_rows(given->pass->stage, terms->rows);
        if (!centred)
            seen.centre = NULL;
        visit_tiles(given->pass->stage->kernel, &term, seen, terms->visit, &cached->totals);
        g_once_init_leave(&cached->ready, 1);
    }
    return cached->totals;
}

size_t pairs_bytes(const sweep_stage *stage)
{
    rfb_view x = stage->split->x_eval;
    return rfb_theory_scratch_bytes(TILE, TILE, x.cols) + (x.rows * x.cols + TILE * TILE) * sizeof(double);
}

double pairs_cost(const sweep_stage *stage)
{
    double points = (double)stage->split->x_eval.rows;
    return 3 * points * points / 2 * stage_kernel_cost(stage);
}

void pairs_add_up(void *context, size_t first_row, size_t first_col, rfb_view tile)
{
    pair_totals *totals = context;
    double sum = 0, largest = totals->largest;
    for (size_t i = 0; i < tile.rows; i++) {
        const double *row = rfb_view_row(tile, i);
        for (size_t j = 0; j < tile.cols; j++) {
            sum += row[j];
            largest = MAX(largest, row[j]);
        }
    }
    totals->sum += first_row == first_col ? sum : 2 * sum;
    totals->largest = largest;
}

double theory_variance(const measurement *given, size_t width, const pair_terms *terms)
{
    const sweep_pass *pass = given->pass;
    rfb_problem problem = pass_problem(pass, width);
    double weights[RFB_TERM_COUNT], variance = 0;
    if (!rfb_theory_weights(pass->variant, &problem, weights))
        return NAN;
    for (size_t term = 0; term < RFB_TERM_COUNT; term++)
        if (weights[term] != 0)
            variance += weights[term] * (pairs_term(given, terms, term).sum / terms->side / terms->side);
    return isfinite(variance) ? variance : NAN;
}
