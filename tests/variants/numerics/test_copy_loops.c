/* The loops that move values between matrices and precisions. */
#include "loop_rig.h"

static void check_copies(loop_rig *rig)
{
    for (rfb_precision precision = RFB_FLOAT64; precision <= RFB_FLOAT32; precision++) {
        rfb_matrix from = rig_values(rig, rig->rows, rig->cols, precision, -1, 1);
        rfb_matrix start = rig_matrix(rig, rig->rows, rig->cols), turned = rig_matrix(rig, rig->cols, rig->rows);
        rfb_matrix copy = rig_copy(rig, start), sum = rig_copy(rig, start);
        rig->loops->copy_scaled(rfb_as_view(from), 0.3, copy);
        rig->loops->add_scaled(rfb_as_view(from), -0.7, sum);
        rig->loops->transpose(rfb_as_view(from), turned);
        for (size_t i = 0; i < rig->rows; i++)
            for (size_t j = 0; j < rig->cols; j++) {
                rig_expect(rig, copy, i, j, 0.3 * at(from, i, j), 1);
                rig_expect(rig, sum, i, j, at(start, i, j) - 0.7 * at(from, i, j), 2);
                rig_expect(rig, turned, j, i, at(from, i, j), 0.5);
            }
    }
}

Test(loops, copy_add_and_transpose)
{
    for_each_loop_size(check_copies);
}

static void check_standardise(loop_rig *rig)
{
    enum { CENTRE = 1, SIGMAS = 2, NARROW_INPUT = 4 };
    for (unsigned with = 0; with <= (CENTRE | SIGMAS | NARROW_INPUT); with++) {
        double far = with & CENTRE ? 1e6 : 0;
        rfb_precision precision = with & NARROW_INPUT ? RFB_FLOAT32 : RFB_FLOAT64;
        rfb_matrix raw = rig_values(rig, rig->rows, rig->cols, precision, far - 1, far + 1);
        const double *centre = with & CENTRE ? rig_values(rig, 1, rig->cols, RFB_FLOAT64, far - 1, far).data : NULL;
        const double *sigmas = with & SIGMAS ? rig_values(rig, 1, rig->cols, RFB_FLOAT64, 1, 3).data : NULL;
        rfb_matrix out = rig_matrix(rig, rig->rows, rig->cols);
        rig->loops->standardise(rfb_as_view(raw), centre, sigmas, out);
        for (size_t i = 0; i < rig->rows; i++)
            for (size_t j = 0; j < rig->cols; j++)
                rig_expect(rig, out, i, j, (at(raw, i, j) - (centre ? centre[j] : 0)) / (sigmas ? sigmas[j] : 1), 2);
    }
}

Test(loops, standardise_subtracts_before_it_rounds)
{
    for_each_loop_size(check_standardise);
}

static void check_gap(loop_rig *rig)
{
    rfb_matrix estimate = rig_matrix(rig, rig->rows, rig->cols);
    rfb_matrix exact = rig_values(rig, rig->rows, rig->cols, RFB_FLOAT64, -1, 1);
    rfb_gap plain = {0, 0}, tuned = rig->loops->measure_gap(rfb_as_view(estimate), 0.3, rfb_as_view(exact));
    for (size_t i = 0; i < rig->rows; i++)
        for (size_t j = 0; j < rig->cols; j++) {
            double gap = fabs(0.3 * at(estimate, i, j) - at(exact, i, j));
            plain = (rfb_gap){plain.sum_squares + gap * gap, fmax(plain.largest, gap)};
        }
    cr_assert_float_eq(tuned.sum_squares, plain.sum_squares, 1e-13 * plain.sum_squares, "%s", rig->set);
    cr_assert_float_eq(tuned.largest, plain.largest, 1e-15, "%s", rig->set);
}

Test(loops, measure_gap)
{
    for_each_loop_size(check_gap);
}

static void check_lone_values(loop_rig *rig)
{
    rfb_matrix values = rig_values(rig, 2, rig->cols, rig->precision, 0, 0);
    rfb_view view = rfb_as_view(values), zero = rfb_as_view(rig_values(rig, 2, rig->cols, RFB_FLOAT64, 0, 0));
    size_t missed = 0;
    for (size_t j = 0; j < rig->cols; j++) {
        rfb_set(values, j % 2, j, -0x1p127);
        missed += !rig->loops->all_finite(view) || rig->loops->measure_gap(view, 1, zero).largest != 0x1p127;
        rfb_set(values, j % 2, j, -INFINITY);
        missed += rig->loops->all_finite(view);
        rfb_set(values, j % 2, j, NAN);
        missed += rig->loops->all_finite(view) || !isnan(rig->loops->measure_gap(view, 1, zero).sum_squares);
        rfb_set(values, j % 2, j, 0);
    }
    cr_assert_eq(missed, 0, "%s at length %zu", rig->set, rig->cols);
}

Test(loops, one_large_or_broken_value_is_found_in_any_column)
{
    for_each_loop_size(check_lone_values);
}
