/* The loops that apply elementary functions, against libm. */
#include "loop_rig.h"

#include <stdlib.h>

static void check_functions(loop_rig *rig)
{
    rfb_matrix in = rig_values(rig, rig->rows, rig->cols, rig->precision, 0, 4);
    rfb_set(in, 0, 0, 0);
    rfb_matrix exps = rig_copy(rig, in), roots = rig_copy(rig, in), powers = rig_copy(rig, in);
    rfb_matrix damped = rig_copy(rig, in);
    unsigned degree = (unsigned)rig->rows;
    rig->loops->exp(exps, -2, 1);
    rig->loops->sqrt(roots);
    rig->loops->power(powers, 0.5, -1, degree);
    rig->loops->damped_quadratic(damped, 5, 1, 0.25);
    for (size_t i = 0; i < rig->rows; i++)
        for (size_t j = 0; j < rig->cols; j++) {
            double value = at(in, i, j), t = sqrt(5 * value);
            rig_expect(rig, exps, i, j, exp(1 - 2 * value), 8 * exp(1 - 2 * value));
            rig_expect(rig, roots, i, j, sqrt(value), 1);
            rig_expect(rig, powers, i, j, pow(0.5 * value - 1, degree), degree);
            rig_expect(rig, damped, i, j, (1 + t + t * t / 4) * exp(-t), 6);
        }
}

Test(loops, exp_sqrt_power_and_damped_quadratic)
{
    for_each_loop_size(check_functions);
}

static void check_far_values(loop_rig *rig)
{
    rfb_matrix exps = rig_values(rig, 1, rig->cols, rig->precision, 1e6, 1e30);
    rfb_set(exps, 0, rig->cols - 1, INFINITY);
    rfb_matrix damped = rig_copy(rig, exps);
    rig->loops->exp(exps, -1, 0);
    rig->loops->damped_quadratic(damped, 1, 1, 1);
    for (size_t j = 0; j < rig->cols; j++) {
        rig_expect(rig, exps, 0, j, 0, 0);
        rig_expect(rig, damped, 0, j, 0, 0);
    }
}

Test(loops, huge_and_infinite_distances_give_zero)
{
    for_each_loop_size(check_far_values);
}

static double stretched(double s, double power)
{
    return exp(-pow(s, power));
}

static void check_look_up(loop_rig *rig)
{
    octave_table *table = octave_table_new(stretched, 0.4);
    rfb_matrix in = rig_values(rig, rig->rows, rig->cols, rig->precision, -40, 20);
    for (size_t i = 0; i < rig->rows; i++)
        for (size_t j = 0; j < rig->cols; j++)
            rfb_set(in, i, j, exp2(j % 5 ? at(in, i, j) : round(at(in, i, j))));
    rfb_set(in, 0, 0, 0);
    rfb_matrix out = rig_copy(rig, in);
    rig->loops->look_up(out, 2, table);
    free(table);
    for (size_t i = 0; i < rig->rows; i++)
        for (size_t j = 0; j < rig->cols; j++)
            rig_expect(rig, out, i, j, stretched(2 * at(in, i, j), 0.4), 1 + 1e-14 / rig->epsilon);
}

Test(loops, look_up_covers_values_below_within_and_past_its_table)
{
    for_each_loop_size(check_look_up);
}

enum { OFFSET = 1, PHASES = 2, AMPLITUDES = 4, SCALES = 8, ROW_FACTORS = 16, EVERY_PART = 31 };

static void check_fourier_with(loop_rig *rig, unsigned with, double reach)
{
    enum { FIRST = 3 };
    rfb_fourier_form form = with & OFFSET ? RFB_FORM_OFFSET : RFB_FORM_PAIRED;
    size_t rows = 2, count = rfb_frequency_count(form, rig->cols);
    rfb_matrix angles = rig_values(rig, rows, count, rig->precision, -reach, reach);
    rfb_matrix phases = rig_values(rig, 1, FIRST + count, rig->precision, 0, 2 * M_PI);
    rfb_matrix amplitudes = rig_matrix(rig, 1, FIRST + count), scales = rig_matrix(rig, 1, FIRST + count);
    rfb_matrix z = rig_matrix(rig, rows, rig->cols);
    const double factors[] = {0.3, 0.9};
    fourier_columns columns = {form, with & PHASES ? phases.data : NULL, with & AMPLITUDES ? amplitudes.data : NULL,
                               with & SCALES ? scales.data : NULL};
    rig->loops->fourier(&columns, FIRST, rfb_as_view(angles), with & ROW_FACTORS ? factors : NULL, z);

    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < rig->cols; j++) {
            size_t k = with & OFFSET ? j : j / 2;
            double t = at(angles, i, k) * (with & SCALES ? at(scales, 0, FIRST + k) : 1);
            double b = with & PHASES ? at(phases, 0, FIRST + k) : 0;
            double size =
                (with & AMPLITUDES ? at(amplitudes, 0, FIRST + k) : 1) * (with & ROW_FACTORS ? factors[i] : 1);
            bool is_sine = !(with & OFFSET) && j % 2;
            double unit = is_sine ? sin(t) * cos(b) + cos(t) * sin(b) : cos(t) * cos(b) - sin(t) * sin(b);
            /* Below some size the phase is added to the angle, and the sum is rounded. */
            rig_expect(rig, z, i, j, size * unit, 16 + (fabs(t) < 0x1p30 ? fabs(t) : 0));
        }
}

static void check_fourier(loop_rig *rig)
{
    for (unsigned with = 0; with <= EVERY_PART; with++)
        check_fourier_with(rig, with, with % 3 ? 10 : 3000);
}

Test(loops, fourier_with_and_without_each_part)
{
    for_each_loop_size(check_fourier);
}

static void check_huge_angles(loop_rig *rig)
{
    check_fourier_with(rig, PHASES, 1e18);
    check_fourier_with(rig, PHASES | OFFSET, 1e18);
}

Test(loops, fourier_keeps_the_phase_of_a_huge_angle)
{
    for_each_loop_size(check_huge_angles);
}
