#include "tests/datasets/support.h"

#include <math.h>

SCRATCH_SUITE(split);

enum { ROWS = 10000, FIRST_OF_ONES = 3000 };

/* Sorted by class. The first column names the row. */
static void write_sorted(void)
{
    g_autoptr(GString) text = g_string_new("row,constant,far,class\n");
    for (int i = 0; i < ROWS; i++)
        g_string_append_printf(text, "%d,0.1,%d.5,%d\n", i, 1000000000 + i % 2, i >= FIRST_OF_ONES);
    write_text("data", text->str);
}

static double at(rfb_view x, size_t row, size_t column)
{
    return ((const double *)rfb_view_row(x, row))[column];
}

static bool are_equal(rfb_view a, rfb_view b)
{
    return a.rows == b.rows && memcmp(a.data, b.data, a.rows * a.cols * sizeof(double)) == 0;
}

static void expect_overall_shares(rfb_view x, size_t first, size_t count)
{
    double zeros = 0, share = (double)FIRST_OF_ONES / ROWS;
    for (size_t i = first; i < first + count; i++)
        zeros += at(x, i, 0) < FIRST_OF_ONES;
    cr_expect_leq(fabs(zeros / (double)count - share), 4 * sqrt(share * (1 - share) / (double)count));
}

Test(split, every_subset_of_a_sorted_file_is_a_uniform_sample)
{
    write_sorted();
    g_autoptr(dataset) cut = load("path=data target=class keep=row scaling=none max_train=2000");
    g_autoptr(dataset) given = load("path=data test_path=data target=class keep=row scaling=none");
    for (uint64_t id = 0; id < 4; id++) {
        g_autoptr(data_split) split = split_of(id % 2 ? cut : given, id, 500);
        expect_overall_shares(split->x_test, 0, split->x_test.rows);
        expect_overall_shares(split->x_eval, 0, 500);
        expect_overall_shares(split->x_train, 0, 400);
        expect_overall_shares(split->x_train, split->x_train.rows - 400, 400);
    }
}

Test(split, each_row_is_used_once_with_its_target)
{
    write_sorted();
    g_autoptr(dataset) data = load("path=data target=class keep=row scaling=none test_fraction=0.25");
    g_autoptr(data_split) split = split_of(data, 3, 100), again = split_of(data, 3, 100),
                          other = split_of(data, 4, 100);
    cr_assert(split->x_train.rows == 7500 && split->x_test.rows == 2500);
    cr_expect(are_equal(split->x_train, again->x_train) && !are_equal(split->x_test, other->x_test));
    g_autofree char *uses = g_malloc0(ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        bool is_test = i >= 7500;
        size_t row = (size_t)(is_test ? at(split->x_test, i - 7500, 0) : at(split->x_train, i, 0));
        if (uses[row] || (is_test ? split->y_test[i - 7500] : split->y_train[i]) != (row >= FIRST_OF_ONES))
            cr_assert_fail("row %zu", row);
        uses[row] = is_test ? 't' : 'f';
    }
    for (size_t i = 0; i < 100; i++)
        cr_expect_eq(uses[(size_t)at(split->x_eval, i, 0)], 't');
}

Test(split, scaling_is_fitted_on_training_rows)
{
    write_sorted();
    write_text("test", "row,constant,far,class\n19998,7,1000000002.5,1\n");
    g_autoptr(dataset) standard = load("path=data test_path=test target=class keep=row");
    g_autoptr(dataset) minmax = load("path=data test_path=test target=class keep=row scaling=minmax");
    g_autoptr(data_split) first = split_of(standard, 0, 1), second = split_of(minmax, 0, 1);
    const double standard_row[] = {(19998 - 4999.5) / sqrt((1e8 - 1) / 12), 0, 3}, minmax_row[] = {2, 0, 2};
    for (size_t j = 0; j < 3; j++) {
        cr_expect_float_eq(at(first->x_test, 0, j), standard_row[j], 1e-12);
        cr_expect_float_eq(at(second->x_eval, 0, j), minmax_row[j], 1e-12);
    }
}

Test(split, a_large_table_is_scaled_throughout)
{
    g_autoptr(dataset) data = load("generator=friedman1 n=4000 d=450");
    g_autoptr(data_split) split = split_of(data, 0, 1);
    for (size_t j = 0; j < data->dim; j++) {
        double sum = 0, squares = 0;
        for (size_t i = 0; i < data->train_rows; i++) {
            sum += at(split->x_train, i, j);
            squares += pow(at(split->x_train, i, j), 2);
        }
        cr_assert(fabs(sum) < 1e-9 && fabs(squares - (double)data->train_rows) < 1e-9, "column %zu", j);
    }
}

Test(split, in_sample)
{
    write_sorted();
    g_autoptr(dataset) data = load("path=data target=class keep=row test_fraction=0");
    g_autoptr(data_split) split = split_of(data, 0, 10);
    cr_expect(split->eval_in_sample && split->x_train.rows == ROWS && are_equal(split->x_train, split->x_test));
}

Test(split, the_last_split_is_the_same_as_any)
{
    /* The first is large enough to be shuffled in place. */
    static const char *const keys[] = {"generator=friedman1 n=60000 d=200 max_train=45000 test_fraction=0.1",
                                       "generator=friedman1 test_fraction=0", "generator=wiggly"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autoptr(dataset) data = load(keys[i]);
        g_autoptr(data_split) any = split_of(data, 5, 100), last = data_split_last(data, 5, 100, NULL);
        cr_expect(are_equal(any->x_train, last->x_train) && are_equal(any->x_test, last->x_test) &&
                  are_equal(any->x_eval, last->x_eval));
        cr_expect_eq(memcmp(any->y_train, last->y_train, data->train_rows * sizeof(double)), 0);
    }
}

Test(split, a_grid_includes_its_ends)
{
    g_autoptr(dataset) data = load("generator=grid n=3 d=2 half_width=3");
    g_autoptr(data_split) split = split_of(data, 0, 1000);
    const double points[] = {-3, -3, -3, 0, -3, 3, 0, -3, 0, 0, 0, 3, 3, -3, 3, 0, 3, 3};
    cr_expect(are_equal(split->x_eval, rfb_view_of(points, 9, 2, RFB_FLOAT64)));
    cr_expect(split->x_train.rows == 9 && !split->y_train && !are_equal(split->x_train, split->x_eval));
}

Test(split, friedman1_follows_its_formula)
{
    g_autoptr(dataset) data = load("generator=friedman1 n=5000 noise=2 scaling=none");
    g_autoptr(data_split) split = split_of(data, 0, 1);
    double squares = 0, rows = (double)data->train_rows;
    for (size_t i = 0; i < data->train_rows; i++) {
        const double *x = rfb_view_row(split->x_train, i);
        double truth = 10 * sin(M_PI * x[0] * x[1]) + 20 * pow(x[2] - 0.5, 2) + 10 * x[3] + 5 * x[4];
        squares += pow((split->y_train[i] - truth) / 2, 2);
    }
    cr_expect_leq(fabs(squares / rows - 1), 4 * sqrt(2 / rows));
}
