/* The loops behind kernel matrices and dense projections. */
#include "loop_rig.h"

static double combine(pair_rule rule, double scale, rfb_matrix x, size_t i, rfb_matrix y, size_t j)
{
    double sum = 0, product = 1;
    for (size_t k = 0; k < x.cols; k++) {
        double a = at(x, i, k), b = at(y, j, k);
        sum += rule == PAIR_DOT ? a * b : rule == PAIR_L1_DISTANCE ? fabs(a - b) : (a - b) * (a - b);
        product /= 1 + scale * (a - b) * scale * (a - b);
    }
    return rule == PAIR_CAUCHY ? product : sum;
}

static void check_pairwise(loop_rig *rig)
{
    size_t dim = 1 + rig->cols % 11;
    rfb_matrix x = rig_matrix(rig, rig->rows, dim), y = rig_matrix(rig, rig->cols, dim);
    rfb_matrix columns = rig_matrix(rig, dim, rig->cols);
    rig->loops->transpose(rfb_as_view(y), columns);
    for (pair_rule rule = PAIR_DOT; rule <= PAIR_CAUCHY; rule++) {
        rfb_matrix out = rig_matrix(rig, rig->rows, rig->cols);
        rig->loops->pairwise(rule, 0.5, rfb_as_view(x), rfb_as_view(columns), out);
        for (size_t i = 0; i < rig->rows; i++)
            for (size_t j = 0; j < rig->cols; j++) {
                double plain = combine(rule, 0.5, x, i, y, j);
                rig_expect(rig, out, i, j, plain, (double)(dim + 2) * (1 + fabs(plain)));
            }
    }
}

Test(loops, pairwise_by_each_rule)
{
    for_each_loop_size(check_pairwise);
}

static rfb_matrix checked_norms(loop_rig *rig, rfb_matrix x)
{
    rfb_matrix norms = rig_matrix(rig, 1, x.rows);
    rig->loops->squared_norms(rfb_as_view(x), norms.data);
    for (size_t i = 0; i < x.rows; i++) {
        double plain = combine(PAIR_DOT, 1, x, i, x, i);
        rig_expect(rig, norms, 0, i, plain, 16 * plain);
    }
    return norms;
}

static void check_distances(loop_rig *rig)
{
    size_t dim = 1 + rig->cols * 5 % 67;
    rfb_matrix x = rig_matrix(rig, rig->rows, dim), y = rig_matrix(rig, rig->cols, dim);
    for (size_t j = 0; j < rig->cols; j += 2)
        for (size_t k = 0; k < dim; k++)
            rfb_set(y, j, k, at(x, j % rig->rows, k) + (j % 4 ? 1e-5 * at(y, j, k) : 0));
    rfb_matrix out = rig_matrix(rig, rig->rows, rig->cols);
    for (size_t i = 0; i < rig->rows; i++)
        for (size_t j = 0; j < rig->cols; j++)
            rfb_set(out, i, j, -2 * combine(PAIR_DOT, 1, x, i, y, j));
    rig->loops->finish_distances(rfb_as_view(x), rfb_as_view(y), checked_norms(rig, x).data, checked_norms(rig, y).data,
                                 out);
    double lost = rig->precision == RFB_FLOAT64 ? 0x1p8 : 0x1p3;
    for (size_t i = 0; i < rig->rows; i++)
        for (size_t j = 0; j < rig->cols; j++) {
            double plain = combine(PAIR_SQUARED_DISTANCE, 1, x, i, y, j);
            rig_expect(rig, out, i, j, plain, 4 * lost * plain);
        }
}

Test(loops, distances_from_norms_keep_their_digits_for_close_and_equal_points)
{
    for_each_loop_size(check_distances);
}
